"""What the neural systems share: vocabularies, batches, layers, one trainer, one beam search."""
