"""Pure functions from a run and its GPU to numbers, comparisons and findings."""
