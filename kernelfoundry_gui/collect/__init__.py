"""Runs a program under unitrace. Nothing else starts a user's program, and only the command line imports it."""
