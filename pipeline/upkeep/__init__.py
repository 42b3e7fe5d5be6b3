"""Work on a store outside a run: publishing its tables, editing its roster and checking it."""
