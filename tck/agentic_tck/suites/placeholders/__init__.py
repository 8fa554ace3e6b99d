"""The checks of the suite `placeholders`."""
