"""The scores. Each counts for every text, and is a formula over those counts summed."""
