"""Whole agents as data: generated, predicted from the rules, rendered as Python, and compared."""
