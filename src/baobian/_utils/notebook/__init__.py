"""How results show in Jupyter.

Each result's `_repr_html_` hands itself to a template, so this package imports none of them. The
templates style only their own elements, inline, and take the colour of text from the notebook.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment


def render(view: str, **context: Any) -> str:
    """Fill in `templates/<view>.html`, with all text escaped."""
    html = _environment().get_template(f"{view}.html").render(context)
    # Half of an emoji, which some exports leave behind, has no UTF-8 form.
    return html.encode(errors="replace").decode()


@cache
def _environment() -> Environment:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
