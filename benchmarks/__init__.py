"""Timings of the product beside KernelFoundry's viewer. Run `python -m benchmarks`."""
