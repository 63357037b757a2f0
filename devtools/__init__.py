"""What the tests and the benchmarks share: modelled profiles, and a way to start the app. It is not shipped."""
