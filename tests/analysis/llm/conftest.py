from contextlib import ExitStack

import pytest

import baobian
from tests.chat_server import by_keywords, completion, serving


@pytest.fixture
def endpoint():
    """Return an `LLM` and its requests. `trap` answers first, unless it returns None."""
    with ExitStack() as stack:

        def start(trap=lambda request: None, **options):
            server = serving(lambda request: trap(request) or completion(by_keywords(request)))
            url, requests = stack.enter_context(server)
            return baobian.LLM("stand-in", url, **options), requests

        yield start
