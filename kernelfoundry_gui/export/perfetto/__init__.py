"""Both sides as one Perfetto trace: `writer` streams `rebuild`'s slices, with `counters`, in `lanes`."""
