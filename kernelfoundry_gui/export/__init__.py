"""Results as files: Perfetto traces, reports, JSON and CSV."""
