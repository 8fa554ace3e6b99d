"""A query case as a program to paste and run, which fails as the case did."""

from collections.abc import Iterator
from dataclasses import replace

from agentic_tck._cases.family import Difference
from agentic_tck._cases.queries.comparing import QueryDemand
from agentic_tck._cases.queries.form import Query, QueryCase, Session
from agentic_tck._cases.queries.model import QueryExpectation
from agentic_tck._checking.scene import current_scene
from agentic_tck._drivers.python.pasting import used_in, whole
from agentic_tck._drivers.python.query_asserting import assertion_of
from agentic_tck._drivers.python.query_program import IMPORTS, Program, numbered

_IMPORTS = {"": "asyncio gc json re"} | {it: " ".join(names) for it, names in IMPORTS.items()}


def source_of(
    case: QueryCase, expectation: QueryExpectation, difference: Difference | None = None
) -> str:
    """Without a difference, all that it demands is to end in time."""
    demand = difference.demand if difference else None
    sessions = [
        at for at, it in enumerate(case.sessions) for q in it.queries for _ in range(q.times)
    ]
    kind: str
    if difference and isinstance(demand, QueryDemand):
        at, last = demand.number, sessions[demand.number]
        model = numbered("model", case.sessions[last].runtime)
        saw = difference.observation["turns"][at]
        lines, kind = assertion_of(demand, expectation.turns[at], saw, model), demand.kind
    else:
        at, last, kind = len(sessions), len(case.sessions), ""
        lines = [f"assert len(results) == {at}, results"]
    program = _Keeping(case, at, last)
    assertion = "\n".join(lines)
    text = f"{program.keeping(assertion, kind == 'awaited')}\n{assertion}"
    binding = sorted({*program.binding_names, *used_in(assertion, ["LLMException"])})
    return whole(text, _IMPORTS, binding, 0 if difference else current_scene().settings.timeout)


class _Keeping(Program):
    """It keeps what it would print, and spoils nothing once the query in question is made."""

    def __init__(self, case: QueryCase, query: int, session: int) -> None:
        self._last_query, self._last_session = query, session
        super().__init__(case)

    def keeping(self, assertion: str, keeps_method: bool) -> str:
        stores = ["results", *used_in(assertion, ["sent", "replies"])]
        request = "by" if keeps_method else '[(it["role"], it["content"]) for it in messages]'
        changes = {
            '        print(by, [(it["role"], it["content"]) for it in messages])\n': (
                f"        sent[-1].append({request})\n" * ("sent" in stores)
            ),
            "    model.reply = reply\n": "    model.reply = reply"
            + "; sent.append([])" * ("sent" in stores)
            + "; replies.append(reply)" * ("replies" in stores)
            + "\n",
            'print("raised", type(error), error)': "results.append(error)",
        }
        if not keeps_method:
            changes |= {', by="complete"': "", ', by="acomplete"': ""}
        if not any(it.failure for it in self._case.queries):
            changes["        if isinstance(self.reply, Exception): raise self.reply\n"] = ""
        if len(self._case.models) == 1:
            changes['    model.reply = "(from the model of another runtime)"\n'] = ""
        head = self.helpers
        for old, new in changes.items():
            head = head.replace(old, new)
        lines = (head + self.body.removeprefix(self.helpers)).split("\n")
        start = f"{', '.join(stores)} = {', '.join(['[]'] * len(stores))}"
        return "\n".join([start, *(it for it in lines if not it.startswith(("import ", "from ")))])

    def _session(self, number: int, session: Session) -> Iterator[str]:
        if number == self._last_session:
            session = replace(session, drops_classes=False)
        for line in list(super()._session(number, session)):
            if line.startswith("del "):  # a result would keep its class alive
                yield from ["results[:] = [None] * len(results)"] * (number < self._last_session)
            yield from [line] * (number <= self._last_session)

    def _query(self, query: Query, session: Session) -> list[str]:
        changes = {
            '    print("returned", ': "    results.append(",
            "    scribble(": f"    if len(results) <= {self._last_query}: scribble(",
        }
        lines = super()._query(query, session)
        for old, new in changes.items():
            lines = [
                it.replace(old, new, 1) if it.lstrip().startswith(old.lstrip()) else it
                for it in lines
            ]
        return lines
