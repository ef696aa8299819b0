from .pipeline import Pipeline as Pipeline, analyze as analyze
from .result import Analysis as Analysis
from .summary.figures import Summary as Summary
