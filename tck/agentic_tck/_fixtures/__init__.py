"""The form of the JSON files in `agentic_fixtures`. See docs/implementers/fixtures.md.

A file from any release must keep opening. So no field is ever removed, renamed, made required or
given another default or meaning, and a new field or value needs a new `FORMAT`.
"""
