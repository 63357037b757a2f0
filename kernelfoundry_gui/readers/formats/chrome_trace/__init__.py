"""Chrome's JSON trace format, whichever profiler wrote it. A profiler's format gives its `Categories`."""
