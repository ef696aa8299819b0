"""Rendering a page, with everything it needs inside it."""

import base64
import hashlib
import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from baobian import __version__
from baobian._utils.files import replacing
from baobian.explanation import Language, Phrase
from baobian.report.words import Wording, number, percent
from baobian.text.masking import mask, mask_label

_TEMPLATES = Path(__file__).parent / "templates"
_JSON: dict[str, Any] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}


def render(page: str | Path, lang: Language, *, scripts: Sequence[str] = (), **context: Any) -> str:
    """Fill in `templates/<page>/page.html`, in which `say` gives the page's wording.

    `page` may instead be a folder with a `page.html` and a `wording.toml` of its own. `scripts`
    are files there or under `templates`. They are inlined, and the page may run no others.
    """
    folder = page if isinstance(page, Path) else _TEMPLATES
    sources = [_asset(folder / script) for script in scripts]
    template = environment(folder).get_template(
        "page.html" if folder == page else f"{page}/page.html"
    )
    return template.render(
        lang=lang,
        version=__version__,
        stylesheet=_asset(_TEMPLATES / "style.css"),
        scripts=sources,
        script_hashes=" ".join(map(policy_hash, sources)) or "'none'",
        **{"say": Wording(page, lang), **context},
    )


def write(text: str, path: str | os.PathLike[str]) -> None:
    """Save a page, or its figures, whole or not at all."""
    with replacing(path) as draft:
        # Half of an emoji, which some exports leave behind, has no UTF-8 form.
        draft.write_text(text, encoding="utf-8", errors="replace")


def highlight(text: str, phrases: Iterable[Phrase]) -> Markup:
    """Escape a comment, and mark the phrases that speak for and against its label.

    >>> print(highlight("<慢>", [Phrase("慢", 1, 2, weight=0.8)]))
    &lt;<mark class="for">慢</mark>&gt;
    """
    pieces, done = [], 0
    for phrase in sorted(phrases, key=lambda phrase: phrase.start):
        side = "for" if phrase.weight > 0 else "against"
        marked = Markup('<mark class="{}">{}</mark>').format(side, text[phrase.start : phrase.end])
        pieces += [text[done : phrase.start], marked]
        done = phrase.end
    return Markup().join([*pieces, text[done:]])


def opens(count: int, **view: Any) -> Markup:
    """Return the attributes by which a figure opens its `count` comments: see `reader.js`.

    >>> print(f"<td{opens(3, stance='mixed')}>")
    <td data-count="3" data-view='{"stance":"mixed"}'>
    """
    if not count:
        return Markup()
    query = htmlsafe_json_dumps(view, **_JSON)
    return Markup(""" data-count="{}" data-view='{}'""").format(count, query)


@cache
def environment(folder: Path = _TEMPLATES) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([folder, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(percent=percent, number=number, highlight=highlight)
    templates.filters.update(mask=mask, mask_label=mask_label)
    templates.globals.update(opens=opens)
    templates.policies["json.dumps_kwargs"] = _JSON
    return templates


def _asset(path: Path) -> Markup:
    return Markup(path.read_text("utf-8"))


def policy_hash(script: str) -> str:
    digest = hashlib.sha256(script.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"
