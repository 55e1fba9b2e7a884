"""The beam search that the systems share."""
