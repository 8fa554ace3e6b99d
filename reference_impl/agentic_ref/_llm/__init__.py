"""The facade: placeholders, the conversation and replies."""
