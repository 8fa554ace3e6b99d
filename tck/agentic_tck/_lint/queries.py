"""Mistakes in a query's prompt and parameters (PH)."""

import re
from collections.abc import Iterator

from astroid import nodes

from agentic_tck._lint.findings import Finding, finding
from agentic_tck._lint.names import definitions, keyword
from agentic_tck._lint.prompts import GAP, Text, texts_of
from agentic_tck._lint.sources import Node

_LOOKS_LIKE_A_TOKEN = re.compile(
    r"(?<!\{)\{(?:(?P<name>[A-Za-z_]\w*)[\w.\[\]]*|\d+| +|(?=[!:]))(?:![rsa])?(?::[\w.,<>^%]*)?\}"
    r"|(?<![%\d])%(?:\(\w+\))?[sdr]\b"
)
_QUOTED = re.compile(r"\"\{\}\"|'\{\}'|“\{\}”")
_SHOWN = 40


def query_findings(call: Node) -> Iterator[Finding]:
    prompt, parameters = (call.args[0] if call.args else keyword(call, "prompt")), call.args[1:]
    if prompt is None or isinstance(prompt, nodes.Starred):
        return
    count = None if any(isinstance(it, nodes.Starred) for it in parameters) else len(parameters)
    texts = texts_of(prompt)
    miscounted = [it for it in texts if count is not None and not _fits(it.text, count)]
    # Under an `if`, the call may never meet the text that another branch has chosen.
    if miscounted and (len(miscounted) == len(texts) or not _is_in_a_branch(call, prompt)):
        tokens = miscounted[0].text.count("{}")
        problem = f"the prompt has {_counted(tokens, 'token')} but {_counted(count, 'parameter')}"
        remedy = "Write one {} for each parameter"
        yield finding(call, "token-count", problem, "PH-04" if tokens else "PH-06", remedy)
    for find in (_unfilled, _quoted, _pasted):
        if found := next(filter(None, (find(call, it, count) for it in texts)), None):
            yield found


def _fits(text: str, count: int) -> bool:
    tokens = text.count("{}")
    return count >= tokens if GAP in text else count == tokens or (tokens, count) == (0, 1)


def _is_in_a_branch(call: Node, prompt: Node) -> bool:
    """One that the choice of the prompt is not in."""
    if isinstance(prompt, nodes.IfExp):
        return False
    choices = definitions(prompt) if isinstance(prompt, nodes.Name) else []
    branches = (it for it in call.node_ancestors() if isinstance(it, nodes.If | nodes.Match))
    return any(not choices or not all(map(it.parent_of, choices)) for it in branches)


def _unfilled(call: Node, text: Text, count: int | None) -> Finding | None:
    """Such text is legal, so it takes a sign that it was meant to be filled."""
    has_spare = count is not None and count > text.text.count("{}") and GAP not in text.text
    for token in _LOOKS_LIKE_A_TOKEN.finditer(text.text):
        name = token["name"]
        is_at_hand = name and (name in call.frame().locals or keyword(call, name) is not None)
        if has_spare or is_at_hand:
            problem = f"{token[0][:_SHOWN]} is sent as it is, since only {{}} is a token"
            remedy = "Write {} there, and pass the value as a parameter"
            return finding(call, "unfilled-token", problem, "PH-03", remedy)
    return None


def _quoted(call: Node, text: Text, count: int | None) -> Finding | None:
    if count == 0 or not _QUOTED.search(text.text):
        return None
    problem = "a token stands in quotes, and a string brings its own"
    return finding(call, "quoted-token", problem, "PH-07", "Remove the quotes around {}")


def _pasted(call: Node, text: Text, count: int | None) -> Finding | None:
    # With parameters to spare, a bare name may be the part of the prompt that holds their tokens.
    has_spare = count is None or count > max(1, text.text.count("{}"))
    pasted = [it for it in text.pasted if not (has_spare and isinstance(it, nodes.Name))]
    if not pasted:
        return None
    value = " ".join(pasted[0].as_string().split())[:_SHOWN]
    problem = f"`{value}` is pasted into the prompt, where a {{}} in it counts as a token"
    return finding(call, "pasted-value", problem, "PH-09", "Write {}, and pass it as a parameter")


def _counted(number: int | None, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
