"""Reads StableHLO in a child process: `child` parses it and `translate` makes a `Program` of it.

The application itself imports nothing from here.
"""
