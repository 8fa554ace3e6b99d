"""The checks of the suite `validation`."""
