"""The Luigi layer: the only part of the pipeline that knows about scheduling."""
