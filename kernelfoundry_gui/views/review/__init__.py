"""What Review shows: a `task`'s row, its `matrix`, the `steps` to its best, and its `failures`."""
