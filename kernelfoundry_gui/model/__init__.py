"""The types that all layers share, with helpers for names and units. It imports no other layer.
A `catalog` lists entries, an entry loads as the runs of `profile`, and a run holds `launches` and a trace."""
