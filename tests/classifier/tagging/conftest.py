import pandas as pd
import pytest

from baobian import CommentTagger
from tests.classifier.tagging.made_up import tagged


@pytest.fixture(scope="session")
def tagger():
    return CommentTagger().fit(*tagged(200))


@pytest.fixture
def files(tagger, tmp_path):
    """`tagger` as the file m, and other rows as a.csv."""
    tagger.save(tmp_path / "m")
    texts, labels = tagged(150, seed=1)
    columns = {"评论": texts, "标签": list(map(";".join, labels)), "店铺": ["东", "西"] * 75}
    pd.DataFrame(columns).to_csv(tmp_path / "a.csv", index=False)
