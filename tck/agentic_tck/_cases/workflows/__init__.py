"""Agents as data, and the trace that the rules demand of them."""
