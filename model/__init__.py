"""Networks, training, decoding, baselines and metrics. Nothing here imports Luigi."""
