from .drifting import Drift as Drift, drift as drift
from .model import CommentClassifier as CommentClassifier, load as load
