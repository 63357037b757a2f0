"""Both sides as one Perfetto trace. `writer` streams the slices, with their `counters`, in `lanes`."""
