"""From a table of comments to rates, topics, trends and the comments to answer first."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
