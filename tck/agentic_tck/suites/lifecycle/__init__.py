"""The checks of the suite `lifecycle`."""
