"""Finding entities in summaries."""
