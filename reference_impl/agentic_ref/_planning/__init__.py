"""`deploy`'s reflection: from components to a plan, or to a refusal."""
