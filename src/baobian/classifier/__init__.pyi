from .model import CommentClassifier as CommentClassifier, load as load
