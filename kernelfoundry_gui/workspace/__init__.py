"""The window's, commands' and API's way in to `sources`: a `Workspace` turns a `Selection` into a `Pair`."""
