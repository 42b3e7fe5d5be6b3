"""Which past copy to read next. Pure."""
