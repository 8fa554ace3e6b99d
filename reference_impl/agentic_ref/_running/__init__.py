"""Follows the plan: delivery, the workflow, scopes and closing."""
