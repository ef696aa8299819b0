from .model import (
    CommentClassifier as CommentClassifier,
    load as load,
    single_label as single_label,
)
from .tagger import CommentTagger as CommentTagger
