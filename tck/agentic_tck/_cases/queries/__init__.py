"""Cases about the facade: prompts, parameters, replies and history. See
docs/implementers/queries.md.
"""
