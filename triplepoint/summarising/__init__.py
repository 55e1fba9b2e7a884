"""Summaries of a user's own graph."""
