"""What an agent's author touches: decorators, errors, markers, `Result` and `Events`."""
