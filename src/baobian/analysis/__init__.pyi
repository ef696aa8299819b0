from .llm.endpoint import LLM as LLM
from .llm.labelling import label as label
from .pipeline import Pipeline as Pipeline, analyze as analyze
from .result import Analysis as Analysis
from .summary.figures import Summary as Summary
