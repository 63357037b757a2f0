"""The Review page: its `state` in the URL, the `view` that a state leads to, and the `page` that shows it."""
