"""Finds an application's bugs in its source, which is never imported."""
