"""The checks of the suite `resolution`."""
