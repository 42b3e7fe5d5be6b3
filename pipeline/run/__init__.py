"""One run: the roster, the two lanes, and the search of the past."""
