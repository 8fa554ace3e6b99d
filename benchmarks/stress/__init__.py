"""Endurance runs. Each raises `AssertionError` on a fault, and returns what it measured."""
