"""A case as data. Nothing here knows an engine or pytest."""
