"""A model behind an HTTP API, with a page for analysts. It needs the `server` extra."""

from importlib.util import find_spec

import lazy_loader

from baobian.errors import MissingExtraError

if not all(map(find_spec, ("fastapi", "prometheus_client", "uvicorn"))):
    raise MissingExtraError("server")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
