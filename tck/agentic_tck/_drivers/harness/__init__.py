"""An engine behind a harness: any program that speaks the protocol of
docs/implementers/protocol.md.
"""
