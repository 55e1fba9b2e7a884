"""A user's RDF graph with descriptions, turned into the tables that DBpedia's dumps give."""
