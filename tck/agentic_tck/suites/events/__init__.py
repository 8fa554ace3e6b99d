"""The checks of the suite `events`."""
