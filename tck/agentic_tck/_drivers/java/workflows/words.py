"""Names and constants as Java source. Text from a case gets into a program only through here."""

import re
from math import isfinite

from agentic_tck._cases.workflows.form import Constant
from agentic_tck._drivers.java.workflows.limits import refuse_if

_PACKAGES = {
    "com.sun.net.httpserver": "HttpServer",
    "jakarta.ai.agent": "Action Agent Decision HandleException LLMException LargeLanguageModel"
    " OnException Outcome Result Trigger WorkflowScoped",
    "jakarta.annotation": "PostConstruct PreDestroy Priority",
    "jakarta.enterprise.context": "ApplicationScoped",
    "jakarta.enterprise.event": "Event ObserverException Observes",
    "jakarta.enterprise.inject": "Produces",
    "jakarta.enterprise.inject.se": "SeContainer SeContainerInitializer",
    "jakarta.enterprise.inject.spi": "Extension",
    "jakarta.enterprise.util": "Nonbinding",
    "jakarta.inject": "Inject",
    "jakarta.interceptor": "AroundInvoke Interceptor InterceptorBinding InvocationContext",
    "jakarta.json": "JsonObject",
    "jakarta.validation": "Constraint ConstraintValidator ConstraintValidatorContext"
    " ConstraintViolationException Payload Valid",
    "jakarta.validation.constraints": "DecimalMax DecimalMin Pattern Size",
    "java.lang": "ArithmeticException Boolean Class ClassCastException Double Error Exception"
    " IllegalArgumentException IllegalStateException Integer NullPointerException Number Object"
    " Runnable RuntimeException String System Thread Throwable",
    "java.lang.annotation": "Retention RetentionPolicy",
    "java.net": "InetSocketAddress",
    "java.util": "ArrayList Arrays Collections IdentityHashMap List Map NoSuchElementException"
    " TreeMap",
    "java.util.concurrent": "Callable CountDownLatch ExecutionException Executors TimeUnit",
    "java.util.concurrent.atomic": "AtomicInteger",
}
QUALIFIED = {name: f"{at}.{name}" for at, names in _PACKAGES.items() for name in names.split()}
_KEYWORDS = """abstract assert boolean break byte case catch char class const continue default do
double else enum extends false final finally float for goto if implements import instanceof int
interface long native new null package permits private protected public record return sealed short
static strictfp super switch synchronized this throw throws transient true try var void volatile
while yield java jakarta Case"""
KEYWORDS = frozenset(_KEYWORDS.split())
_OF_THE_PROGRAM = re.compile(r"Numbers|Foreign|Proxied|Echo|meet|(Ready|Holds|Intercept(ed|or))\d+")
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w.])(\w+)')
_WIDTH = 92
_LONGEST_TEXT = 65535 // 3
"""A class file holds no more bytes in one constant."""


def identifier(name: str) -> str:
    is_portable = all(it == "_" or it.isalpha() or it.isdecimal() for it in name)
    refuse_if(not (name.isidentifier() and is_portable), f"{name!a} is no name in Java")
    return _ascii(name)


def free_name(name: str) -> str:
    """Unlike all that a program uses itself. `Workflows.java` takes the `_` off again."""
    is_taken = name in QUALIFIED or name in KEYWORDS or _OF_THE_PROGRAM.fullmatch(name)
    return identifier(name) + "_" * bool(is_taken or name.endswith("_"))


def quoted(text: str) -> str:
    refuse_if(len(text) > _LONGEST_TEXT, "too long a text for a constant")
    # Octal, since javac reads a Unicode escape of a line break or a quote as the thing itself.
    plain = re.sub(r'[\0-\37"\\\177]', lambda it: f"\\{ord(it[0]):03o}", text)
    return f'"{_ascii(plain)}"'


def _ascii(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return "\\u" + found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "\\u")

    return re.sub(r"[^\0-\177]+", escaped, text)


def constant(value: Constant) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, tuple):
        return f"new Numbers({', '.join(map(constant, value))})"
    fits = isfinite(value) if isinstance(value, float) else -(2**31) <= value < 2**31
    refuse_if(not fits, f"{value} is beyond Java's numbers")
    return repr(value)


def words_in(source: str) -> set[str]:
    """Those outside strings that follow no dot."""
    return set(_WORD.findall(source))


def with_word(source: str, word: str, other: str) -> str:
    return _WORD.sub(lambda it: other if it[1] == word else it[0], source)


def block(heading: str, body: list[str]) -> list[str]:
    line = f"{heading} {{{' '.join(['', *body, '']) if body else ''}}}"
    if not body or (len(line) <= _WIDTH and len(body) < 3 and all(it[-1:] == ";" for it in body)):
        return [line]
    return [f"{heading} {{", *(f"    {it}" for it in body), "}"]
