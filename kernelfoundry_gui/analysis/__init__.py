"""Pure functions that turn a run and its GPU into numbers, comparisons and findings.

`run` joins a run's `timing` to its kernels' `metrics`; `comparison`, `findings` and `ideal` build on it.
"""
