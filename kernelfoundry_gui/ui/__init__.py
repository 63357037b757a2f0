"""The NiceGUI app, which shows numbers and computes none.

`server` serves the `window`, which holds the `tabs` and the controls for `opening` more sources.
`embed` puts the window's panel into someone else's app.
"""
