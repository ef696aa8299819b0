from .pipeline import Analysis as Analysis, analyze as analyze
from .summary.figures import Summary as Summary
