"""The server and its routes: evidence pages, exports, the feed and cards."""
