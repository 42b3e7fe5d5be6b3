"""Parse and judge robots.txt. Pure: no network and no files."""
