- id: agentic-tck-check
  name: agentic-tck check
  description: Finds an agent's bugs in its source
  entry: agentic-tck check
  language: python
  types: [python]
  require_serial: true
