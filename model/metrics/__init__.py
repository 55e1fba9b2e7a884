"""The metrics. Each takes counts from every text, and computes its score from their sums."""
