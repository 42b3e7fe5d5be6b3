"""A frozen copy that needs no server: what goes into it, and how it is written."""
