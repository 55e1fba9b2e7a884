"""The knowledge graph, joined once and then shared by all workers through memory maps."""
