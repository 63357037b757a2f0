"""Chrome's JSON trace format, from any profiler that supplies its `Categories`.
`handles` reads the bytes lazily, `events` parses them, and `columns` builds a timeline with `times`."""
