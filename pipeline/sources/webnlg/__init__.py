"""WebNLG's releases."""
