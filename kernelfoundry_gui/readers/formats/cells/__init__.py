"""Rows and numbers of delimited text, as profilers print them and as spreadsheets save them."""
