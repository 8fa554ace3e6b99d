"""A web service that streams an agent's answer."""
