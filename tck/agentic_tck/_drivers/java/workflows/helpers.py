"""The fixed parts of a program. Each goes in only where its name is used."""

HELPERS = {
    "Numbers": """\
public static class Numbers extends ArrayList<Integer> { // CDI fires no event of a generic class
    public Numbers(Integer... items) { super(List.of(items)); }
}""",
    "Foreign": """\
public static class Foreign implements LargeLanguageModel {
    public String query(String prompt) { return null; }
    public String query(String prompt, Object... parameters) { return null; }
    public <T> T query(String prompt, Class<T> type) { return null; }
    public <T> T query(String prompt, Class<T> type, Object... parameters) { return null; }
    public <T> T unwrap(Class<T> type) { return null; }
}""",
    "Echo": """\
/** Replies with the prompts so far. Their numbers find them, in whatever form a history comes. */
static class Echo {
    static final AtomicInteger asked = new AtomicInteger();
    static String ask(LargeLanguageModel llm, String text) {
        int number = asked.incrementAndGet();
        String reply = llm.query("Prompt " + number + ": " + text + ".");
        return String.valueOf(reply).replaceFirst("^Reply " + number + ": ([^.]*)[.]$", "$1");
    }
    static String answer(String request) {
        TreeMap<Integer, String> prompts = all("Prompt", request), replies = all("Reply", request);
        if (prompts.isEmpty()) return "a reply to another prompt";
        int last = prompts.lastKey();
        if (prompts.get(last).equals("Fail")) throw new IllegalStateException("the model is down");
        boolean isWhole = replies.keySet().equals(prompts.headMap(last).keySet());
        String reply = "Reply " + last + ": " + String.join(", ", prompts.values());
        return reply + (isWhole ? "." : ", with other replies.");
    }
    static TreeMap<Integer, String> all(String kind, String request) {
        var found = new TreeMap<Integer, String>();
        java.util.regex.Pattern.compile(kind + " ([0-9]+): ([^.]*)[.]").matcher(request).results()
            .forEach(it -> found.put(Integer.valueOf(it.group(1)), it.group(2)));
        return found;
    }
}""",
    "kept": "static LargeLanguageModel kept;",
    "send": """\
/** What a phase raises must not depend on how often the container has wrapped it. */
static void send(Event<Object> sender, Object event) throws Exception {
    try { sender.fire(event); }
    catch (RuntimeException wrapped) {
        for (Throwable it = wrapped; it != null; it = it.getCause()) {
            boolean isInner = !label(it).isEmpty() || it instanceof LLMException
                || it instanceof IllegalArgumentException
                || it.getClass().getSimpleName().endsWith("ConstraintViolationException");
            if (isInner && it instanceof Error error) throw error;
            if (isInner) throw (Exception) it;
        }
        throw wrapped;
    }
}""",
    "causedBy": """\
static <T extends Throwable> T causedBy(T error, Throwable cause) {
    synchronized (error) { if (error.getCause() == null) error.initCause(cause); }
    return error;
}""",
    "numbered": """\
static <T> Map<String, T> numbered(List<T> items) {
    var map = new TreeMap<String, T>();
    for (T it : items) map.put("" + map.size(), it);
    return map;
}""",
    "onAThread": """\
static <T> T onAThread(Callable<T> call) throws Exception {
    try (var thread = Executors.newSingleThreadExecutor()) { return thread.submit(call).get(); }
    catch (ExecutionException failure) {
        throw failure.getCause() instanceof Exception cause ? cause : failure;
    }
}""",
    "meet": """\
static void meet() throws Exception {
    meeting.countDown();
    if (!meeting.await(10, TimeUnit.SECONDS)) throw new IllegalStateException("nobody came");
}""",
    "fireAtOnce": """\
static CountDownLatch meeting;
static void fireAtOnce(Object... events) {
    meeting = new CountDownLatch(events.length);
    var sender = runtime.getBeanManager().getEvent();
    try (var threads = Executors.newCachedThreadPool()) {
        for (Object event : events) threads.execute(() -> {
            try { sender.fire(event); noteFor(event, null, "returned"); }
            catch (Throwable error) { noteFor(event, null, "raised", error); }
            while (meeting.getCount() > 0) meeting.countDown(); // this one will never come
        });
    }
}""",
    "fire": """\
static void fire(Object event) {
    try { runtime.getBeanManager().getEvent().fire(event); note(null, "returned"); }
    catch (Throwable error) { note(null, "raised", error); }
}""",
    "close": """\
static void close(SeContainer it, int number) {
    note(null, "closing");
    if (it.isRunning()) it.close();
    note(null, "closed", number);
}""",
}

INTERCEPTOR = """\
@InterceptorBinding @Retention(RetentionPolicy.RUNTIME)
public @interface Intercepted{at} {{ @Nonbinding String value(); }}
@Interceptor @Intercepted{at}("") @Priority(Interceptor.Priority.APPLICATION + {at})
public static class Interceptor{at} {{
    @AroundInvoke public Object around(InvocationContext call) throws Exception {{
        String name = call.getMethod().getAnnotation(Intercepted{at}.class).value();
        if (!name.isEmpty()) note(call.getTarget(), "intercepted", name);
        return call.proceed();
    }}
}}"""

# In the runner, `Workflows.java` has its own versions of these, which keep what they are told.
PRINTING = {
    "noteFor": """\
static synchronized void noteFor(Object event, Object by, String name, Object... values) {
    note(by, label(event) + " " + name, values);
}""",
    "note": """\
static void note(Object by, String name, Object... values) {
    System.out.println(name + " " + Arrays.stream(values).map(Case::shown).toList());
}
static String shown(Object it) {
    if (!label(it).isEmpty()) return it.getClass().getSimpleName() + "(" + label(it) + ")";
    if (it instanceof Throwable error && error.getCause() != null) {
        return error.getClass().getSimpleName() + " of " + shown(error.getCause());
    }
    return it instanceof LargeLanguageModel ? "<LargeLanguageModel>" : String.valueOf(it);
}
static final Map<Object, String> labels = Collections.synchronizedMap(new IdentityHashMap<>());
static <T> T labelled(T it, String label) { labels.put(it, label); return it; }
static String label(Object it) { return labels.getOrDefault(it, ""); }""",
}
PROXIED = "public interface Proxied { List<Object> itself(); }"
"""It gives the instance behind a proxy."""

MODEL_SERVER = """\
var model = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
String url = "http://127.0.0.1:" + model.getAddress().getPort();"""
ECHO_SERVER = '''\
model.createContext("/", call -> { // one body in the forms of Ollama, OpenAI and Anthropic
    try (call) {
        String text = Echo.answer(new String(call.getRequestBody().readAllBytes(), "UTF-8"));
        call.getResponseHeaders().add("Content-Type", "application/json");
        call.sendResponseHeaders(200, 0);
        call.getResponseBody().write("""
            {"message": {"role": "assistant", "content": "%1$s"}, "done": true,
             "choices": [{"message": {"role": "assistant", "content": "%1$s"}}],
             "content": [{"type": "text", "text": "%1$s"}]}""".formatted(text).getBytes("UTF-8"));
    }
});'''
