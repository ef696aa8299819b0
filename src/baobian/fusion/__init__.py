"""The default algorithm: a list of named score sources, and a small C4.5 tree over them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
