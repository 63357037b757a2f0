"""The one way in to sources, for the window, the commands and the API."""
