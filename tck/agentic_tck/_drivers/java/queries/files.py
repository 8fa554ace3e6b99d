"""The file that the runner compiles, and the file that a failure shows."""

from agentic_tck._cases.queries.form import QueryCase
from agentic_tck._drivers.java.engine import MODEL, JavaEngine
from agentic_tck._drivers.java.queries.literals import indented, text_source
from agentic_tck._drivers.java.queries.program import Program, names_in

_IMPORTS = {
    "com.sun.net.httpserver": "HttpServer",
    "jakarta.ai.agent": "Action Agent Decision HandleException LargeLanguageModel OnException"
    " Outcome Trigger WorkflowScoped",
    "jakarta.enterprise.context": "ApplicationScoped",
    "jakarta.enterprise.inject.se": "SeContainer SeContainerInitializer",
    "jakarta.inject": "Inject",
    "jakarta.json": "Json JsonObject",
    "jakarta.json.bind": "JsonbBuilder",
    "java.math": "BigDecimal BigInteger",
    "java.net": "InetSocketAddress",
    "java.time": "LocalDate LocalDateTime OffsetDateTime",
    "java.util": "ArrayList Arrays Collection LinkedHashMap LinkedHashSet LinkedList List Map Set"
    " TreeMap UUID",
    "java.util.concurrent": "Callable",
}
_ASKING = """\
static volatile String reply;
static Object ask(String answer, Callable<Object> query) {
    reply = answer;
    try {
        Object result = query.call();
        System.out.println("returned " + JsonbBuilder.create().toJson(new Object[] {result}));
        return result;
    } catch (Exception | StackOverflowError error) {
        System.out.println("raised " + error);
        return null;
    }
}
static HttpServer model() throws Exception {
    HttpServer model = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    model.createContext("/", call -> {
        System.out.println("request " + Json.createReader(call.getRequestBody()).readObject());
        String path = call.getRequestURI().getPath();
        String message = "{'role': 'assistant', 'content': %s}";
        String form = path.endsWith("/completions") ? "{'choices': [{'message': " + message + "}]}"
            : path.endsWith("/messages") ? "{'content': [{'type': 'text', 'text': %s}]}"
            : "{'message': " + message + ", 'done': true}";
        String answer = form.replace('\\'', '"').formatted(Json.createValue("" + reply));
        byte[] body = answer.getBytes("UTF-8");
        call.getResponseHeaders().set("Content-Type", "application/json");
        call.sendResponseHeaders(reply == null ? 400 : 200, body.length);
        call.getResponseBody().write(body);
        call.close();
    });
    model.start();
    return model;
}"""


def render(case: QueryCase, handler: str = "HandleException") -> str:
    program = Program(case, handler)
    beans = "".join(f", {it}.class" for it in program.beans)
    run = [
        "public static JsonObject run() throws Exception {",
        f"    return agentic.tck.Queries.observe(Case::calls{beans});",
        "}",
    ]
    head = "package sample;", "import static agentic.tck.Queries.ask;"
    return _file([*program.members, *run], *head)


def source_of(case: QueryCase, handler: str, engine: JavaEngine) -> str:
    """`java -cp CLASSPATH Case.java` runs it."""
    program = Program(case, handler)
    # A container with no bean class would not start.
    classes = ", ".join(f"{it}.class" for it in program.beans or ["Case"])
    main = [
        "HttpServer model = model();",
        'String url = "http://127.0.0.1:" + model.getAddress().getPort();',
        *(_setting(*it) for it in engine.settings.items()),
        "var initializer = SeContainerInitializer.newInstance().disableDiscovery();",
        *(f"initializer.addExtensions({_loaded(it)});" for it in engine.extensions),
        *(f"initializer.addBeanClasses({_loaded(it)});" for it in engine.beans),
        f"initializer.addBeanClasses({classes});",
        "try (SeContainer container = initializer.initialize()) {",
        "    calls(container);",
        "} finally {",
        "    model.stop(0);",
        "}",
    ]
    start = "public static void main(String[] arguments) throws Exception {"
    return _file([*program.members, start, *indented(main), "}", *_ASKING.split("\n")])


def _setting(key: str, value: str) -> str:
    filled = text_source(value) + f'.replace("{MODEL}", url)' * (MODEL in value)
    return f"System.setProperty({text_source(key)}, {'url' if value == MODEL else filled});"


def _loaded(name: str) -> str:
    return f"(Class) Class.forName({text_source(name)})"


def _file(members: list[str], *head: str) -> str:
    body = "\n".join(["public class Case {", *indented(members), "}", ""])
    used = names_in(body)
    imports = (
        f"import {package}.{name};"
        for package, names in _IMPORTS.items()
        for name in names.split()
        if name in used
    )
    return "\n".join([*head, *imports, "", body])
