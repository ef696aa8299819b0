"""baobian (褒贬) turns Chinese user comments into decisions.

>>> import baobian
>>> baobian.load().predict(["送得太慢了", "味道很好，下次还点"]).tolist()
['negative', 'positive']
"""

import lazy_loader

__version__ = "0.3.0"
__all__ = [
    "BaobianError",
    "CommentClassifier",
    "CommentTagger",
    "InputError",
    "analyze",
    "compare",
    "drift",
    "evaluate",
    "load",
    "tune",
]
# Names are imported on first use, so that each job pays only for its own. The stub lists them.
__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
