"""The checks of the suite `conversation`."""
