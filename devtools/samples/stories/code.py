"""Derives one sample's source code from another's."""


def edited(source, *edits):
    """`source` after each (old, new) replacement in turn. An edit that finds nothing is an error."""
    for old, new in edits:
        if old not in source:
            raise ValueError(f"nothing to replace: {old!r}")
        source = source.replace(old, new)
    return source
