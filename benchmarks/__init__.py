"""`make bench` and `make stress`. docs/performance.md has the method and the figures."""
