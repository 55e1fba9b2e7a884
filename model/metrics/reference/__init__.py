"""Metrics that compare a text with reference texts."""
