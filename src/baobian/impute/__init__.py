"""The paper's method on tables: naive Bayes fills the gaps, and C4.5 decides."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
