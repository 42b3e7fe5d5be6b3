"""Records, tables, closed sets, settings and errors."""
