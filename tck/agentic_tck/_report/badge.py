"""The badge, as an SVG file and as a shields.io endpoint."""

import json
from functools import cache

from anybadge import Badge  # type: ignore[import-untyped]

from agentic_tck._report.model import Report
from agentic_tck._report.wording import one_line

_COLOURS = {"conformant": "#1a7f37", "not-conformant": "#cf222e", "incomplete": "#9a6700"}


def badge_svg(report: Report) -> str:
    badge = Badge(
        _label(report),
        _message(report),
        default_color=_COLOURS[report.verdict],
        num_value_padding_chars=1,
    )
    badge.get_text_width = cache(badge.get_text_width)  # slow, and asked dozens of times
    # anybadge numbers its masks by call. Badges of one width can share a mask in one page.
    badge.mask_str = f"agentic-tck-{badge.badge_width}"
    return str(badge).rstrip() + "\n"


def badge_endpoint(report: Report) -> str:
    endpoint = {
        "schemaVersion": 1,
        "label": _label(report),
        "message": _message(report),
        "color": _COLOURS[report.verdict].removeprefix("#"),
    }
    return json.dumps(endpoint, indent=1) + "\n"


def _label(report: Report) -> str:
    return f"agentic-tck {one_line(report.profile)}"


def _message(report: Report) -> str:
    # A run can stop after its last MUST rule, and a full count must not then read as a pass.
    suffix = ", incomplete" if report.verdict == "incomplete" or not report.finished else ""
    return f"{report.tally('MUST')} MUST{suffix}"
