from . import (
    analysis as analysis,
    bayes as bayes,
    classifier as classifier,
    cli as cli,
    errors as errors,
    evaluation as evaluation,
    explanation as explanation,
    fusion as fusion,
    linear as linear,
    persistence as persistence,
    report as report,
    review as review,
    server as server,
    spark as spark,
    tables as tables,
    text as text,
    trees as trees,
)
from .analysis import LLM as LLM, analyze as analyze
from .classifier import (
    CommentClassifier as CommentClassifier,
    CommentTagger as CommentTagger,
    load as load,
)
from .classifier.drift.checks import drift as drift
from .errors import BaobianError as BaobianError, InputError as InputError
from .evaluation import compare as compare, evaluate as evaluate, tune as tune

__version__: str
