"""The Altair charts."""
