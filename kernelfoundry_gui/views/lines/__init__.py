"""A kernel's source beside its assembly, as the Source tab, the report and the `lines` command show it."""
