"""A query case as a Python program that prints what it sees."""

import re
from collections.abc import Iterable, Iterator

from agentic_tck._cases.queries.form import FIRST_NUMBER, PHASES, Query, QueryCase, Session
from agentic_tck._cases.queries.values import needed, value_of
from agentic_tck._drivers.python.query_literals import Literals, text_source, type_source

_MODEL = """\
    def complete(self, messages, *, schema=None, by="complete"):
        print(by, [(it["role"], it["content"]) for it in messages])
        if isinstance(self.reply, Exception): raise self.reply
        return self.reply"""
_AWAITED_MODEL = """\
    async def acomplete(self, messages, *, schema=None):
        await asyncio.sleep(0)
        return self.complete(messages, by="acomplete")"""
_REPLYING = """\
@contextmanager
def replying(model, reply):
    model.reply = reply
    try: yield
    except Exception as error: print("raised", type(error), error)
    model.reply = "(from the model of another runtime)"\
"""
_HELPERS = {
    "held": "held = SimpleNamespace()",
    "derived": """\
def derived(base):
    return type("Derived", (base,), {"__str__": lambda self: "words"})""",
    "scribble": """\
def scribble(it):
    parts = it.values() if isinstance(it, dict) else it if isinstance(it, list | tuple) else ()
    for part in list(parts): scribble(part)
    for name in getattr(type(it), "__annotations__", ()):
        with suppress(Exception): scribble(getattr(it, name)), setattr(it, name, None)
    if isinstance(it, list): it.append("scribble")
    if isinstance(it, dict): it["scribble"] = 1""",
    "Trouble": "class Trouble(Exception): ...",
    "FalsyTrouble": "class FalsyTrouble(Exception): __len__ = lambda self: 0",
    "FrozenTrouble": "@dataclass(frozen=True)\nclass FrozenTrouble(Exception): code: int = 1",
    "CodedTrouble": "class CodedTrouble(Exception): __init__ = lambda self, *, code: None",
    "EqualTrouble": "class EqualTrouble(Exception): __eq__ = lambda self, other: True",
    "chained": "def chained(error):\n    error.__cause__ = OSError()\n    return error",
}
_FAILURES = {
    "falsy": "FalsyTrouble()",
    "frozen": "FrozenTrouble()",
    "grouped": "ExceptionGroup('several', [OSError()])",
    "mixed": "ExceptionGroup('all', [OSError(), ExceptionGroup('one', [ValueError()]), Trouble()])",
    "demanding": "CodedTrouble(code=1)",
    "equal": "EqualTrouble()",
    "chained": "chained(RuntimeError('{} %s {0}'))",
    "LLMException": "LLMException('model down')",
}
_TARGETS = {
    "own": "Model",
    "base": "Backend",
    "virtual-base": "Virtual",
    "object": "object",
    "unrelated": "type('Other', (), {})",
    "builtin": "int",
    "namesake": "type('Model', (), {})",
}
_FACADES = {
    "parameter": "llm",
    "constructor": "self.llm",
    "earlier-parameter": "held.llm",
    "workflow-bean": "clerk.llm",
    "application-bean": "office.llm",
    "kept": "held.first_llm",
}
_BEANS = {"workflow-bean": "Clerk", "application-bean": "Office"}
_CONSTRUCTOR = "    def __init__(self, llm: LargeLanguageModel) -> None: self.llm = llm"
IMPORTS = {
    "abc": ["ABC"],
    "collections": ["OrderedDict", "namedtuple"],
    "contextlib": ["closing", "contextmanager", "suppress"],
    "dataclasses": ["dataclass", "field"],
    "datetime": ["date", "datetime"],
    "decimal": ["Decimal"],
    "enum": ["Enum", "IntEnum", "StrEnum"],
    "pathlib": ["PurePosixPath"],
    "pydantic": ["BaseModel"],
    "types": ["SimpleNamespace"],
    "typing": ["ClassVar"],
    "uuid": ["UUID"],
}


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"{word}\b(?<!\w{word})", text))


def numbered(name: str, runtime: int) -> str:
    return f"{name}_{runtime + 1}" if runtime else name


class Program:
    def __init__(self, case: QueryCase) -> None:
        self._case = case
        self._literals = Literals({it.name: it for it in case.types})
        self._declared: list[str] = []
        self._inside = [it for each in case.sessions if each.is_workflow for it in each.queries]
        self._phases: dict[str, list[str]] = {phase: [] for phase in PHASES}
        self.binding_names = {"deploy"}
        """What it takes from the implementation."""
        self.body = self._body()
        self.helpers = f"{self.body.partition(_REPLYING)[0]}{_REPLYING}\n"
        """The lines with which the body begins."""

    def _body(self) -> str:
        case = self._case
        sessions = [line for it in enumerate(case.sessions) for line in self._session(*it)]
        agent, components = self._agent() if self._inside else ([], "")
        models, runtimes = [], []
        for number, kind in enumerate(case.models):
            model = numbered("model", number)
            models.append(f"{model} = {'FalsyModel' if kind == 'falsy' else 'Model'}()")
            deployed = f"deploy({components}model={None if kind == 'absent' else model})"
            runtimes.append(f"closing({deployed}) as {numbered('runtime', number)}")
        main = [*self._model(), *agent, *models, f"with {', '.join(runtimes)}:"]
        text = "\n".join([*main, *_indented(sessions)])
        text = "\n".join([*(it for name, it in _HELPERS.items() if _has_word(text, name)), text])
        imports = [f"import {it}" for it in ("asyncio", "gc") if _has_word(text, it)]
        for module, names in IMPORTS.items():
            if found := [it for it in names if _has_word(text, it)]:
                imports.append(f"from {module} import {', '.join(found)}")
        return "\n".join([*imports, text])

    def _model(self) -> Iterator[str]:
        targets = {it.unwrap for it in self._case.queries}
        yield "class Backend: ...\nclass Model(Backend):" if "base" in targets else "class Model:"
        yield _MODEL
        if any(it.is_awaited for it in self._case.queries):
            yield _AWAITED_MODEL
        if "virtual-base" in targets:
            yield "class Virtual(ABC): ...\nVirtual.register(Model)"
        if "falsy" in self._case.models:
            yield "class FalsyModel(Model): __len__ = lambda self: 0"
        yield _REPLYING

    def _session(self, number: int, session: Session) -> Iterator[str]:
        for type in needed(self._literals.types, session.queries):
            if type.name not in self._declared:
                self._declared.append(type.name)
                yield from self._literals.declaration(type)
        if session.is_workflow:
            yield from self._workflow(number, session)
        else:
            lines = [line for it in session.queries for line in self._query(it, session)]
            if any(it.is_awaited for it in session.queries):
                lines = ["async def ask():", *_indented(lines), "asyncio.run(ask())"]
            yield from lines
        if session.drops_classes and self._declared:
            # The young generations, since a whole collection takes longer than many cases do.
            yield f"del {', '.join(self._declared)}; vars(held).clear(); gc.collect(1)"
            self._declared, self._literals.held = [], {}

    def _workflow(self, number: int, session: Session) -> list[str]:
        is_alone = len(self._inside) == len(session.queries)
        for phase in PHASES:
            queries = (it for it in session.queries if it.phase == phase)
            lines = [line for it in queries for line in self._query(it, session)]
            if lines and not is_alone:
                lines = [f"if event.number == {number}:", *_indented(lines)]
            self._phases[phase] += lines
        runtime, event = numbered("runtime", session.runtime), f"Occasion({number})"
        if any(it.is_awaited for it in self._inside):
            return [f"async def fire(): await {runtime}.afire({event})", "asyncio.run(fire())"]
        return [f"{runtime}.fire({event})"]

    def _query(self, query: Query, session: Session) -> list[str]:
        llm = f"{numbered('runtime', session.runtime)}.llm"
        if session.is_workflow:
            llm = _FACADES.get(query.facade, llm)

        def text(it: str) -> str:
            is_numbered = query.times > 1 and "#" in it
            return f"({text_source(it)}).replace('#', str(n))" if is_numbered else text_source(it)

        source = self._literals.source
        prompt = (
            text(query.prompt) if isinstance(query.prompt, str) else source(value_of(query.prompt))
        )
        parameters = ", ".join(map(source, query.parameters))
        lines, self._literals.statements = self._literals.statements, []
        if query.scribbles:
            lines.append(f"parameters = [{parameters}]")
            parameters, self._literals.held = "*parameters", {}
        result = f"result_type={type_source(query.result)}" if query.result else ""
        arguments = ", ".join(filter(None, (prompt, parameters, result)))
        call = (
            f"await {llm}.aquery({arguments})" if query.is_awaited else f"{llm}.query({arguments})"
        )
        if query.unwrap:
            call = f"{llm}.unwrap({_TARGETS[query.unwrap]})"
        reply = text(query.reply)
        if query.failure:
            reply = _FAILURES.get(query.failure, f"{query.failure}()")
            self.binding_names |= {"LLMException"} & {query.failure}
        lines.append(f"with replying({numbered('model', session.runtime)}, {reply}):")
        lines.append(f'    print("returned", {"result := " * query.scribbles}{call})')
        lines += ["    scribble([result, parameters])"] * query.scribbles
        if query.times > 1:
            return [
                f"for n in range({FIRST_NUMBER}, {FIRST_NUMBER + query.times}):",
                *_indented(lines),
            ]
        return lines

    def _decorator(self, name: str) -> str:
        self.binding_names.add(name)
        return f"@{name}"

    def _agent(self) -> tuple[list[str], str]:
        """Its lines, and the components to deploy."""
        self.binding_names.add("LargeLanguageModel")
        facades = {it.facade for it in self._inside}
        lines, components = ["@dataclass", "class Occasion: number: int"], "Asker, "
        for facade, bean in _BEANS.items():
            if facade in facades:
                scope = self._decorator(facade.replace("-bean", "_scoped"))
                lines += [scope, f"class {bean}:", _CONSTRUCTOR]
                components += f"{bean}, "
        if self._case.scope == "application":
            lines.append(self._decorator("application_scoped"))
        lines += [
            self._decorator("agent"),
            "class Asker:",
            *[_CONSTRUCTOR] * ("constructor" in facades),
        ]
        keeping = ["held.llm = llm"] * ("earlier-parameter" in facades)
        keeping += ["vars(held).setdefault('first_llm', llm)"] * ("kept" in facades)
        self._phases["trigger"][:0] = keeping or ["..."] * (not self._phases["trigger"])
        methods = (line for phase in PHASES if self._phases[phase] for line in self._method(phase))
        return [*lines, *_indented(methods)], components

    def _method(self, phase: str) -> Iterator[str]:
        queries = [it for it in self._inside if it.phase == phase]
        beans = (bean for facade, bean in _BEANS.items() if facade in {it.facade for it in queries})
        parameters = [
            "event: Occasion",
            "llm: LargeLanguageModel",
            *(f"{it.lower()}: {it}" for it in beans),
        ]
        if phase == "handler":
            parameters.insert(0, "error: Trouble")
            yield from (self._decorator("action"), "def stumble(self) -> None: raise Trouble")
        yield self._decorator("handle_exception" if phase == "handler" else phase)
        word = "async def" if any(it.is_awaited for it in queries) else "def"
        yield f"{word} in_{phase}(self, {', '.join(parameters)}):"
        yield from _indented([*self._phases[phase], *["return True"] * (phase == "decision")])
