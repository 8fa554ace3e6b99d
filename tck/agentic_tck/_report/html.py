"""A report as one HTML file, with no script and nothing to fetch."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from agentic_tck._checking.explanation import printable
from agentic_tck._report import wording
from agentic_tck._report.model import Report


def report_html(report: Report) -> str:
    return render("report.html", report=report)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def _as_text(value: object) -> object:
    return value if isinstance(value, Markup) else printable(str(value))


def _rule_html(rule_id: str) -> Markup:
    text = str(escape(wording.rule_text(rule_id)))
    return Markup(re.sub(r"`(.+?)`", r"<code>\1</code>", text))


_TEMPLATES = Environment(
    loader=PackageLoader("agentic_tck._report"),
    autoescape=True,
    finalize=_as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.globals.update(wording=wording, WORDS=wording.WORDS, rule_html=_rule_html)
