"""What is shown, as plain data with its wording. The window, report, terminal and JSON only lay it out.

`kernel` and `speedup` are the two main views, and `summary` gathers them for a command. `page` puts one
benchmark's views together for the window and the report, with `charts` and the HTML of `fragments`.
"""
