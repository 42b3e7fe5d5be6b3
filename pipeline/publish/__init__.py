"""What readers get: words, exports, the evidence page, the feed, cards and their routes."""
