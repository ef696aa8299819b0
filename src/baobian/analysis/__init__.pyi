from .run import Analysis as Analysis, analyze as analyze
from .summary import Summary as Summary
