"""`make bench` and `make stress`. docs/contributing/performance.md has the method and the
figures.
"""
