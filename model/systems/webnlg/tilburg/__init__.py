"""The three systems of Tilburg University (Castro Ferreira et al. 2017)."""
