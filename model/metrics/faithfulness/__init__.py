"""Measures that compare a text with its input."""
