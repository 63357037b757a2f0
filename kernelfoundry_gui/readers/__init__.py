"""Reads profiles. `sources` finds the files, `formats` parses them and `runs` joins them into runs."""
