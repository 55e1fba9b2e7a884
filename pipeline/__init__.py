"""From dumps to Parquet shards. Nothing here imports torch."""
