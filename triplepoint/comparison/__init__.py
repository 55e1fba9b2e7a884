"""Comparing systems: the tables, the report, and the Luigi tasks behind CompareSystems."""
