"""A pretrained encoder-decoder, fine-tuned to say a plan. See docs/pretrained.md."""
