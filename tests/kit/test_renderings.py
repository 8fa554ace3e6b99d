"""The HTML, Markdown and badge of a report, and the comparison of several."""

import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from agentic_tck._catalogue import RULES, SUITE_OF
from agentic_tck._checking.explanation import heading_of
from agentic_tck._report.badge import badge_endpoint, badge_svg
from agentic_tck._report.comparison import comparison_html, comparison_markdown
from agentic_tck._report.html import report_html
from agentic_tck._report.markdown import report_markdown
from agentic_tck._report.model import CheckResult, Implementation, Report, RuleResult
from agentic_tck._report.verdict import verdict_of

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PAGES = {
    "html": report_html,
    "markdown": lambda report: GITHUB.render(report_markdown(report)),
    "comparison-html": lambda report: comparison_html([report, report]),
    "comparison-markdown": lambda report: GITHUB.render(comparison_markdown([report, report])),
}
HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "</pre></details></title><h1>Conformant",
    "a | b \\| c \\\\| d",
    "`a` ``b`` \n```\n<b>c</b>\n````\n~~~",
    "[a](b) ![c](d) *e* _f_ ~~g~~ &amp; \\",
    "a\r\n\r\n# b\r- c",
    "{{ 7 * 7 }}",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def structure(self):
        return [(tag, sorted(attrs)) for tag, attrs in self.elements if tag != "code"]


def rule(id, status, level="MUST", message="expected  1\ngot       2", checks=1, **fields):
    reason = fields.get("reason", "not built yet") if status == "known-failure" else None
    message = message if "fail" in status else None
    results = [
        CheckResult(id=f"{id}-case{n}", status=status, message=message, reason=reason)
        for n in range(0 if status == "not-applicable" else checks)
    ]
    suite = fields.get("suite") or SUITE_OF.get(id, "replies")
    return RuleResult(id=id, suite=suite, level=level, status=status, checks=results)


def report(*rules, name="mypkg", version="1.0", capabilities=(), finished=True, **fields):
    return Report(
        **{"format": 1, "kit_version": "0.1.0", "profile": "core", "seed": 7, "examples": 25}
        | fields,
        implementation=Implementation(name=name, version=version, capabilities=capabilities),
        verdict=verdict_of(rules, finished),
        finished=finished,
        rules=rules,
    )


def report_full_of(text):
    return report(
        rule(text, "known-failure", message=text, reason=text, suite=text, checks=2),
        **dict.fromkeys(["name", "version", "profile", "kit_version"], text),
        **dict.fromkeys(["capabilities", "stale_known_failures"], (text,)),
    )


MIXED = report(
    rule("X-01", "passed"),
    rule("X-02", "known-failure"),
    rule("X-03", "failed", "SHOULD"),
    rule("X-04", "failed", checks=3),
    rule("X-05", "not-run", suite="scopes"),
    rule("X-06", "not-applicable", suite="async"),
    finished=False,
    strict=True,
    stale_known_failures=("X-01",),
)


def test_markdown(snapshot):
    assert report_markdown(MIXED) == snapshot


def test_badge(snapshot):
    svg = ElementTree.fromstring(badge_svg(MIXED))
    assert sorted({text for text in svg.itertext() if "\n" not in text and ":" not in text}) == [
        "1/4 MUST, incomplete",
        "agentic-tck core",
    ]
    assert badge_endpoint(MIXED) == snapshot


@pytest.mark.parametrize("render", [badge_svg, *PAGES.values()], ids=["badge", *PAGES])
def test_the_same_report_renders_the_same(render):
    assert render(MIXED) == render(MIXED)


@pytest.mark.parametrize(
    ("last", "finished", "message", "is_green"),
    [
        ("passed", True, "115/115 MUST", True),
        ("passed", False, "115/115 MUST, incomplete", False),
        ("failed", True, "114/115 MUST", False),
        ("known-failure", True, "114/115 MUST", False),
        ("not-run", True, "114/115 MUST, incomplete", False),
    ],
)
def test_only_a_conformant_badge_is_green(last, finished, message, is_green):
    rules = [rule(f"X-{n}", "passed") for n in range(114)]
    result = report(*rules, rule("Y", last), rule("Z", "failed", "SHOULD"), finished=finished)
    endpoint = json.loads(badge_endpoint(result))
    red, green, blue = bytes.fromhex(endpoint["color"])
    assert (endpoint["message"], green > max(red, blue)) == (message, is_green)
    svg = ElementTree.fromstring(badge_svg(result))
    assert message in svg.itertext()
    assert f"#{endpoint['color']}" in [element.get("fill", "").lower() for element in svg.iter()]


@pytest.mark.parametrize("text", HOSTILE)
@pytest.mark.parametrize("kind", PAGES)
def test_hostile_text_stays_text(kind, text):
    page, harmless = (Page(PAGES[kind](report_full_of(t))) for t in (text, "harmless"))
    assert page.structure == harmless.structure
    assert page.text.count(text.split()[-1]) >= harmless.text.count("harmless")


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_stays_text_in_the_badge(text):
    svg, harmless = (ElementTree.fromstring(badge_svg(report_full_of(t))) for t in (text, "a"))
    assert [(e.tag, e.keys()) for e in svg.iter()] == [(e.tag, e.keys()) for e in harmless.iter()]
    assert f"agentic-tck {' '.join(text.split())}" in svg.itertext()


@pytest.mark.parametrize("render", [badge_svg, *PAGES.values()], ids=["badge", *PAGES])
def test_control_characters_are_spelled_out(render):
    page = render(report_full_of("\x1b[31m\0\u202e\udc80"))
    assert page.replace("\n", "").isprintable()
    assert r"\x1b[31m\x00\u202e\udc80" in page


@pytest.mark.parametrize("text", ["@me", "#12", ":x:", "$a$", "www.1.2", "http://a", "a@b.org"])
@pytest.mark.parametrize("kind", ["markdown", "comparison-markdown"])
def test_what_github_would_link_is_code(kind, text):
    page = PAGES[kind](report_full_of(text))
    assert text in page
    assert text not in re.sub(r"(?s)<code.*?</code>", "", page)


def test_the_html_says_it_all_and_fetches_nothing():
    page = Page(report_html(MIXED))
    for words in ("Not conformant", "did not finish", "pass now", "not built yet", "no certif"):
        assert words in page.text
    assert page.text.count("expected  1\ngot       2") == 5
    assert not [a for _, a in page.elements if {"src", "href"} & set(a)]
    filters = {a["value"] for tag, a in page.elements if tag == "input"}
    assert filters == {"all", "failed-should"} | {r.status for r in MIXED.rules}


@pytest.mark.parametrize("kind", ["html", "comparison-html"])
def test_a_should_failure_and_advice_have_words_and_a_style_of_their_own(kind):
    def looks(status, level):
        page = Page(PAGES[kind](report(rule("X", status, level), rule("Y", "known-failure"))))
        classes = {it for _, attrs in page.elements for it in attrs.get("class", "").split()}
        return classes & {"failed", "failed-should"}, "SHOULD not met" in page.text

    assert looks("failed", "MUST") == ({"failed"}, False)
    assert looks("failed", "SHOULD") == ({"failed-should"}, True)
    assert looks("advice", "ADVICE") == (set(), False)


@pytest.mark.parametrize("kind", ["html", "markdown"])
def test_a_broken_rule_shows_its_text_once(kind):
    known = next(r for r in RULES.values() if "`" in r.text and len(r.text) < 80)
    message = f"{heading_of(known)}\n\ngot 2"
    page = Page(PAGES[kind](report(rule(known.id, "failed", known.level, message, checks=2))))
    assert page.text.replace("`", "").count(known.text.replace("`", "")) == 1


def test_markdown_stays_far_below_a_mebibyte_and_counts_what_it_left_out():
    rules = [rule(f"X-{n}", "failed", message="語" * 5000 + "end", checks=15) for n in range(160)]
    text = report_markdown(report(*rules))
    assert len(text.encode()) < 2**19
    assert f"Left out for size: {160 - text.count('#### X-')} more broken rules" in text
    assert " characters left out] 語" in text
    assert "語end\n```" in text
    assert "Left out: 14 more failures" in text


def test_comparison_of_two_versions(snapshot):
    history = [
        ("passed", "passed"),
        ("known-failure", "passed"),
        ("passed", "failed"),
        ("failed", "known-failure"),
        ("failed", "not-run"),
        ("not-run", "failed"),
    ]
    old, new = (
        report(*(rule(f"X-{n}", pair[side]) for n, pair in enumerate(history)), version=f"{side}.9")
        for side in (0, 1)
    )
    assert comparison_markdown([old, new]) == snapshot
    text = " ".join(Page(comparison_html([old, new])).text.split())
    assert "Newly broken: X-2 Fixed: X-1 Broken, and not checked before: X-5" in text


@pytest.mark.parametrize("kind", [comparison_markdown, comparison_html])
def test_a_smaller_profile_fixes_nothing(kind):
    core = report(rule("X", "passed"), rule("RES-01", "failed"), rule("RES-02", "passed"))
    outside = (rule(id, "not-applicable") for id in ("RES-01", "RES-02"))
    text = kind([core, report(rule("X", "passed"), *outside, profile="facade")])
    for words in ("1.0 (core)", "1.0 (facade)", "outside its profile", "Different rules apply"):
        assert words in text
    assert "Fixed" not in text
    assert "RES-02" not in text


def test_reports_of_one_name_and_version_are_numbered():
    text = comparison_markdown([MIXED, report(name="other"), MIXED])
    assert "| mypkg 1.0 (report 1) | other 1.0 (report 2) | mypkg 1.0 (report 3) |" in text
    assert re.findall("### From.*", text) == [
        "### From mypkg 1.0 (report 1) to mypkg 1.0 (report 3)"
    ]
