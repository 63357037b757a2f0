"""The web server: `serve` starts it, with the `pages` and our own `routes` behind the `guard`."""
