"""The Internet Archive's services, with a module for each witness."""
