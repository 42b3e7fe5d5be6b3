"""The one HTTP client, with its guards and paces."""
