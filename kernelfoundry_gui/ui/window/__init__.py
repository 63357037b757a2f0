"""The window: a `sidebar` beside a `panel`, which shows what the `state` in the URL leads to."""
