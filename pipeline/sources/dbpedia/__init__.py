"""The DBpedia dumps: parsing, joining and entity linking."""
