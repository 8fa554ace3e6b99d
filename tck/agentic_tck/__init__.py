"""The conformance kit. Run it with `pytest --impl=mypkg`."""
