"""WebNLG: its releases, and the way from one to a corpus."""
