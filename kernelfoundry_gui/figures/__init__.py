"""Turns the analysis's numbers into Plotly figures, as plain dicts, and into SVG diagrams (`diagram`)."""
