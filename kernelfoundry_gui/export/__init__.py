"""Results as files: `perfetto` traces, the HTML `report`, JSON (`documents`, `estimate`) and `tables`."""
