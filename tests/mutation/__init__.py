"""Mutation testing of the reference engine, with the kit as the only test suite."""
