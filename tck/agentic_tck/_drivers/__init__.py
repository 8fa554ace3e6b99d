"""How a case reaches an engine. A driver reports what happened, and never judges."""
