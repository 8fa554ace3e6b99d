import asyncio

import pytest


@pytest.fixture(params=["fire", "afire", "submit"])
def fire(request):
    """Each way to fire an event and wait for its records."""
    return {
        "fire": lambda runtime, event: runtime.fire(event),
        "afire": lambda runtime, event: asyncio.run(runtime.afire(event)),
        "submit": lambda runtime, event: runtime.submit(event).result(30),
    }[request.param]
