"""The checks of the suite `handlers`."""
