"""Corpus rows as the systems read them. Nothing here imports torch."""
