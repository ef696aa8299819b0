from . import stop_words as stop_words
from .normalising import (
    Normaliser as Normaliser,
    fingerprints as fingerprints,
    normalise as normalise,
)
