"""The corpus format, and the step from triples to slots. `model/` reads these too."""
