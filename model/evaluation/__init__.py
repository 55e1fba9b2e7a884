"""Scoring systems on a split of a corpus. See docs/evaluation.md."""
