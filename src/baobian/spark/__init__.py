"""Analysing, classifying, measuring and training on a Spark DataFrame (docs/spark.md).

PySpark is imported only when a function is called, and never needed by the rest of baobian.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
