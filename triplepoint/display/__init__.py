"""Tables and examples for the terminal and for export."""
