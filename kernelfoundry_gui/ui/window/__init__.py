"""The window: a `sidebar` that lists kernels, beside a `panel` that shows the `state` held in the URL."""
