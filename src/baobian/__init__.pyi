from . import (
    analysis as analysis,
    bayes as bayes,
    catalog as catalog,
    classifier as classifier,
    cli as cli,
    errors as errors,
    evaluation as evaluation,
    explanation as explanation,
    fusion as fusion,
    impute as impute,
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
from .analysis import analyze as analyze
from .classifier import (
    CommentClassifier as CommentClassifier,
    CommentTagger as CommentTagger,
    drift as drift,
    load as load,
)
from .errors import BaobianError as BaobianError, InputError as InputError
from .evaluation import compare as compare, evaluate as evaluate, tune as tune

__version__: str
