"""The local web page behind `triplepoint view`."""
