"""Looking at a corpus: one structure behind the terminal, pandas, exports and the viewer."""
