"""Each source turns its own files into linked articles."""
