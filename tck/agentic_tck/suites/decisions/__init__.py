"""The checks of the suite `decisions`."""
