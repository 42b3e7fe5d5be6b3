"""A module for each roster source."""
