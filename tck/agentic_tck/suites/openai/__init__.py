"""The checks of the suite `openai`."""
