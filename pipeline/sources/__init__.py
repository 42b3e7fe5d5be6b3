"""One module for each outside source. Every request goes through `http.Client`."""
