"""Finding the DBpedia dumps and parsing them to columnar tables."""
