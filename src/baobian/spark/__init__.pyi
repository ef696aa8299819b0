from .analysing import analyze as analyze, opinions as opinions
from .scoring import classify as classify, confusion_matrix as confusion_matrix
from .training import train as train
