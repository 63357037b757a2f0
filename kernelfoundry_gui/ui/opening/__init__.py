"""Opening more sources while the app runs: through the `open_dialog`, or by a `drop` on the window."""
