"""The analyst's page. Its templates, scripts and wording are in `web/`."""

import tomllib
from pathlib import Path

from baobian.explanation import Language
from baobian.report.page import render
from baobian.server.limits import MEGABYTE, TEXT_CHARACTERS, Limits
from baobian.server.uploading import FEWEST_HELD_BACK, FEWEST_TO_TRAIN_ON

_WEB = Path(__file__).parent / "web"
# In the order they run. The first makes what the others share, and the last sets them going.
_SCRIPTS = ("common", "comment", "upload", "columns", "report", "review", "result", "start")


def render_page(lang: Language, limits: Limits, needs_token: bool) -> str:
    settings = {
        "lang": lang,
        "needsToken": needs_token,
        "uploadBytes": limits.upload_bytes,
        "megabytes": f"{limits.upload_bytes / MEGABYTE:.3g}",
        "minutes": f"{limits.keep_seconds / 60:g}",
        "characters": TEXT_CHARACTERS,
        "fewestToTrainOn": FEWEST_TO_TRAIN_ON,
        "fewestHeldBack": FEWEST_HELD_BACK,
        "sentences": _script_sentences(lang),
    }
    return render(_WEB, lang, scripts=[f"{name}.js" for name in _SCRIPTS], settings=settings)


def _script_sentences(lang: Language) -> dict[str, str]:
    """Return the sentences whose fields are filled in by the browser."""
    wording = (_WEB / "wording.toml").read_text("utf-8")
    return {key: entry[lang] for key, entry in tomllib.loads(wording)["script"].items()}
