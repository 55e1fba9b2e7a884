"""The paper's baselines that have no network."""
