import pickle
import subprocess
import sys

import pytest
from sklearn import exceptions

from baobian import CommentClassifier, errors
from baobian.trees import C45Classifier


@pytest.mark.parametrize("model", [CommentClassifier(), C45Classifier()])
def test_the_error_is_ours_and_scikit_learns_even_from_another_process(model):
    with pytest.raises(exceptions.NotFittedError) as caught:
        model.predict(["好吃"])
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, errors.NotFittedError) and isinstance(copy, exceptions.NotFittedError)
    assert str(copy) == str(caught.value) != ""


def test_scoring_imports_neither_scikit_learn_nor_a_library_of_frames():
    script = (
        "import sys, baobian; from baobian.errors import NotFittedError;"
        "baobian.load().predict(['好吃']);"
        "assert not {'sklearn', 'narwhals', 'pandas', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
