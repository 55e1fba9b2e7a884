"""Summaries of a user's own data. See docs/summarising.md.

`sources` reads descriptions, `writer` has a run put them into words, and `report` counts what was
not used. `summariser` joins the three.
"""
