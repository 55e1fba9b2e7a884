"""Tables and text for the terminal and for export. It knows nothing of corpora or runs."""
