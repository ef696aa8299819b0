"""The analyst's page. Its templates, scripts and wording are in `web/`."""

import tomllib
from pathlib import Path

from baobian.analysis.llm.endpoint import LLM
from baobian.classifier.common import CommentModel
from baobian.explanation import Language
from baobian.report.page import environment, policy_hash, render
from baobian.review.sheets import label_choices
from baobian.server.limits import (
    FEWEST_HELD_BACK,
    FEWEST_TO_AUDIT,
    FEWEST_TO_TRAIN_ON,
    MEGABYTE,
    TEXT_CHARACTERS,
    Limits,
)

_WEB = Path(__file__).parent / "web"
# In the order they run. The first four make what the steps share, and the last sets them going.
_SCRIPTS = (
    *("common", "state", "server", "steps"),
    *("comment", "upload", "report", "columns", "issues", "labelling", "result", "start"),
)


def render_page(
    lang: Language, model: CommentModel, limits: Limits, needs_token: bool, llm: LLM | None
) -> str:
    settings = {
        "lang": lang,
        "offersNeutral": len(label_choices(model)) > len(model.classes_),
        "needsToken": needs_token,
        "uploadBytes": limits.upload_bytes,
        "megabytes": f"{limits.upload_bytes / MEGABYTE:.3g}",
        "importBytes": limits.json_bytes,
        "keepSeconds": limits.keep_seconds,
        "minutes": f"{limits.keep_seconds / 60:g}",
        "characters": TEXT_CHARACTERS,
        "fewestToTrainOn": FEWEST_TO_TRAIN_ON,
        "fewestHeldBack": FEWEST_HELD_BACK,
        "fewestToAudit": FEWEST_TO_AUDIT,
        "sentences": _script_sentences(lang),
    }
    scripts = [f"{name}.js" for name in _SCRIPTS]
    return render(
        _WEB, lang, scripts=scripts, settings=settings, report_hashes=_report_hashes(), llm=llm
    )


def _report_hashes() -> str:
    """A report in the page's frame is held to the page's policy, as well as to its own."""
    reports = environment()
    assert reports.loader
    names = reports.list_templates(extensions=["js"])
    return " ".join(policy_hash(reports.loader.get_source(reports, name)[0]) for name in names)


def _script_sentences(lang: Language) -> dict[str, str]:
    """Return the sentences whose fields are filled in by the browser."""
    wording = (_WEB / "wording.toml").read_text("utf-8")
    return {key: entry[lang] for key, entry in tomllib.loads(wording)["script"].items()}
