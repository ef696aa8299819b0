from .c45 import C45Classifier as C45Classifier
from .c50 import C50Classifier as C50Classifier
from .cart import CARTClassifier as CARTClassifier
from .conditions import Condition as Condition
from .id3 import ID3Classifier as ID3Classifier
from .nbtree import NBTreeClassifier as NBTreeClassifier
from .tree import Tree as Tree
