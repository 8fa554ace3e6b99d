"""The classes and calls of a query case, which the runner's file and a failure's file share."""

import re
from collections.abc import Iterator

from agentic_tck._cases.queries.form import FIRST_NUMBER, PHASES, TOKEN, Query, QueryCase, Session
from agentic_tck._cases.queries.values import parts_of, value_of
from agentic_tck._drivers.java.queries.literals import Literals, indented, text_source
from agentic_tck._drivers.java.queries.stating import require_stateable

# Each comes before those that it uses.
_HELPERS = {
    "scribble(": """\
static void scribble(Object it) {
    if (it instanceof Object[] array) for (Object part : array) scribble(part);
    if (it instanceof Collection all) for (Object part : all) scribble(part);
    if (it instanceof Map map) scribble(map.values());
    if (it instanceof Object[] array) Arrays.fill(array, null);
    if (it instanceof ArrayList list) list.add("scribble");
    if (it instanceof LinkedHashMap map) map.put("scribble", 1);
    if (it == null || it instanceof Enum || it.getClass().getNestHost() != Case.class) return;
    for (var field : it.getClass().getDeclaredFields()) {
        if (field.getModifiers() > java.lang.reflect.Modifier.PUBLIC) continue;
        try {
            scribble(field.get(it));
            field.set(it, null);
        } catch (IllegalAccessException error) {
            throw new IllegalStateException(error);
        }
    }
}""",
    "set(": "static Set set(Object... items) { return new LinkedHashSet(Arrays.asList(items)); }",
    "list(": "static List list(Object... items) { return new ArrayList(Arrays.asList(items)); }",
    "map(": """\
static Map map(Object... pairs) {
    Map map = new LinkedHashMap();
    for (int at = 0; at < pairs.length; at += 2) map.put(pairs[at], pairs[at + 1]);
    return map;
}""",
    "Formless(": """\
public static class Formless {
    public Object getValue() { throw new IllegalStateException("It has no JSON form."); }
}""",
    "Trouble(": "public static class Trouble extends RuntimeException {}",
    "Unrelated.": "public static class Unrelated {}",
}
_TARGETS = {"unrelated": "Unrelated", "builtin": "Integer"}
_FACADES = {
    "parameter": "llm",
    "constructor": "injected",
    "earlier-parameter": "Held.earlier",
    "workflow-bean": "clerk.llm()",
    "application-bean": "office.llm()",
    "runtime": "Held.outside",
    "kept": "Held.first",
}
_BEANS = {
    "workflow-bean": ("Clerk", "WorkflowScoped"),
    "application-bean": ("Office", "ApplicationScoped"),
}
_KEEPING = {
    "earlier-parameter": "Held.earlier = llm;",
    "kept": "if (Held.first == null) Held.first = llm;",
}
_STRINGS = re.compile(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"')


def names_in(source: str) -> set[str]:
    """The words of its code, each also with the `(` or `.` that follows it."""
    found = re.findall(r"(?<![\w.])(\w+)([(.]?)", _STRINGS.sub("", source))
    return {it for word, sign in found for it in (word, word + sign)}


class Program:
    """Its calls go through `ask(reply, query)`, where a null reply makes the model fail."""

    def __init__(self, case: QueryCase, handler: str) -> None:
        require_stateable(case)
        self._case, self._handler, self._literals = case, handler, Literals(case)
        self._inside = [it for each in case.sessions if each.is_workflow for it in each.queries]
        self._facades = {it.facade for it in self._inside}
        self._phases: dict[str, list[str]] = {phase: [] for phase in PHASES}
        self.beans = [bean for facade, (bean, _) in _BEANS.items() if facade in self._facades]
        """The classes to deploy."""
        self.beans += ["Asker"] * bool(self._inside)
        self.members = self._members()
        """Of the class `Case`, among them `void calls(SeContainer container)`."""

    def _members(self) -> list[str]:
        calls = [line for it in enumerate(self._case.sessions) for line in self._session(*it)]
        lookup = "container.select(LargeLanguageModel.class).get();"
        if not all(it.is_workflow for it in self._case.sessions):
            calls.insert(0, f"LargeLanguageModel llm = {lookup}")
        if "runtime" in self._facades:
            calls.insert(0, f"Held.outside = {lookup}")
        lines = [
            *self._literals.declarations(),
            *self._held(),
            *(self._agent() if self._inside else ()),
            "static void calls(SeContainer container) {",
            *indented(calls),
            "}",
        ]
        used = names_in("\n".join(lines))
        return [
            *lines,
            *(line for it in _HELPERS if it in used for line in _HELPERS[it].split("\n")),
        ]

    def _held(self) -> list[str]:
        facades = (_FACADES[it].partition("Held.")[2] for it in sorted(self._facades))
        classes = self._literals.variables | dict.fromkeys(
            filter(None, facades), "LargeLanguageModel"
        )
        fields = [f"static {type} {name};" for name, type in classes.items()]
        return ["static class Held {", *indented(fields), "}"] if fields else []

    def _session(self, number: int, session: Session) -> list[str]:
        if not session.is_workflow:
            return [line for it in session.queries for line in self._query(it, "llm")]
        is_alone = len(self._inside) == len(session.queries)
        for phase in PHASES:
            queries = (it for it in session.queries if it.phase == phase)
            lines = [line for it in queries for line in self._query(it, _FACADES[it.facade])]
            if lines and not is_alone:
                lines = [f"if (event.number() == {number}) {{", *indented(lines), "}"]
            self._phases[phase] += lines
        return [f"container.getBeanManager().getEvent().fire(new Occasion({number}));"]

    def _query(self, query: Query, llm: str) -> list[str]:
        def text(it: str) -> str:
            return text_source(it) + '.replace("#", n)' * (query.times > 1 and "#" in it)

        literals = self._literals
        prompt = query.prompt if isinstance(query.prompt, str) else value_of(query.prompt).text
        given = ["null" if query.text is None else text(prompt)]
        given += [literals.result_class(query.result)] if query.result else []
        parameters = f"new Object[] {{{', '.join(map(literals.source, query.parameters))}}}"
        # The overloads without parameters count no tokens, and an empty array is counted.
        has_parameters = bool(query.parameters) or TOKEN in prompt
        scribbles = query.scribbles and all(
            it.kind != "cycle" for it in parts_of(*query.parameters)
        )
        given += ["Held.parameters" if scribbles else parameters] * has_parameters
        call = f"{llm}.query({', '.join(given)})"
        if query.unwrap:
            call = f"{llm}.unwrap({_TARGETS[query.unwrap]}.class)"
        body, literals.statements = [f"{it};" for it in literals.statements], []
        start, end = f"ask({'null' if query.failure else text(query.reply)}, () ->", ");"
        if scribbles:
            body.append(f"Held.parameters = {parameters};")
            literals.held, literals.variables["parameters"] = {}, "Object[]"
            start, end = f"scribble(new Object[] {{{start}", "), Held.parameters});"
        lines = [f"{start} {call}{end}"]
        if body:
            lines = [f"{start} {{", *indented([*body, f"return {call};"]), f"}}{end}"]
        if query.times == 1:
            return lines
        loop = f"for (int at = {FIRST_NUMBER}; at < {FIRST_NUMBER + query.times}; at++) {{"
        return [loop, *indented(['String n = "" + at;', *lines]), "}"]

    def _agent(self) -> Iterator[str]:
        fields = ["@Inject LargeLanguageModel injected;"] * ("constructor" in self._facades)
        yield "public record Occasion(int number) {}"
        for facade, (bean, scope) in _BEANS.items():
            if facade in self._facades:
                fields.append(f"@Inject {bean} {bean.lower()};")
                yield f"@{scope} public static class {bean} {{"
                yield "    @Inject LargeLanguageModel llm;"
                yield "    public LargeLanguageModel llm() { return llm; }"
                yield "}"
        self._phases["trigger"][:0] = [it for way, it in _KEEPING.items() if way in self._facades]
        methods = [it for phase in PHASES for it in self._method(phase)]
        yield f"@Agent @{self._case.scope.title()}Scoped public static class Asker {{"
        yield from indented([*fields, *methods])
        yield "}"

    def _method(self, phase: str) -> Iterator[str]:
        if not self._phases[phase] and phase != "trigger":
            return
        heads = {
            "trigger": "@Trigger public void inTrigger(",
            "decision": "@Decision(order = 1) public boolean inDecision(",
            "action": "@Action(order = 2) public void inAction(",
            "handler": f"@{self._handler} public void inHandler(Trouble error, ",
            "outcome": "@Outcome public void inOutcome(",
        }
        if phase == "handler":
            yield "@Action(order = 3) public void stumble() { throw new Trouble(); }"
        yield f"{heads[phase]}Occasion event, LargeLanguageModel llm) {{"
        yield from indented([*self._phases[phase], *["return true;"] * (phase == "decision")])
        yield "}"
