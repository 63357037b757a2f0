"""The process and its port: `serve` runs the `pages` and our own `routes` behind the `guard`."""
