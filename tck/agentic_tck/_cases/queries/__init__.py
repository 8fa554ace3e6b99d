"""Cases about the facade: prompts, parameters, replies and history. See docs/queries.md."""
