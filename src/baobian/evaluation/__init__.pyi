from .comparison import Comparison as Comparison, compare as compare
from .goal import UnreachableGoalError as UnreachableGoalError
from .measuring import evaluate as evaluate, evaluate_predictions as evaluate_predictions
from .result import Evaluation as Evaluation
from .tag_result import TagEvaluation as TagEvaluation
from .tuning import tune as tune
