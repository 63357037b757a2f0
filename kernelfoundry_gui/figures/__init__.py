"""Numbers to Plotly figures, as plain dicts, and to filled SVG."""
