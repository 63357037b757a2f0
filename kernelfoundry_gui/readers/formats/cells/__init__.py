"""Delimited text from profilers and spreadsheets: `delimited` splits rows and `numbers` reads cells."""
