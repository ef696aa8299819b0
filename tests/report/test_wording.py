import re
import tomllib

import pytest

from tests.shared import ROOT

REPORT = ROOT / "src/baobian/report"
SOURCES = [path for path in REPORT.rglob("*") if path.suffix in (".py", ".html", ".js")]
# These are looked up by a value that the analysis or the evaluation gives.
BY_VALUE = re.compile(
    r"(reason|aside|caution|status|label|rate|stance|unit|verdict|since|against)\.|alert\..*_topic"
)


def sentences(entry, key=""):
    if "zh" in entry or "en" in entry:
        yield key, entry
    else:
        for name, inner in entry.items():
            yield from sentences(inner, f"{key}.{name}".lstrip("."))


@pytest.fixture(params=["common", "analysis", "evaluation", "comparison", "slides"])
def wording(request):
    text = (REPORT / f"wording/{request.param}.toml").read_text("utf-8")
    return dict(sentences(tomllib.loads(text)))


def test_every_sentence_is_in_both_languages(wording):
    assert [key for key, entry in wording.items() if not {"zh", "en"} <= set(entry)] == []


def test_every_sentence_is_used(wording):
    code = "".join(path.read_text("utf-8") for path in SOURCES)
    words = set(re.findall(r"\w+", code))

    def is_used(key):
        section, _, name = key.rpartition(".")
        is_composed = re.search(rf"""{section}\.(\$?\{{|" ~)""", code)
        return key in code or BY_VALUE.match(key) or (is_composed and name in words)

    assert [key for key in wording if not is_used(key)] == []
