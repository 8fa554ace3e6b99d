package agentic.tck;

import static java.util.stream.Collectors.joining;

import jakarta.enterprise.event.ObserverException;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.json.JsonArrayBuilder;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.spi.JsonProvider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Takes the notes of a workflow case's program, and gives them as its observation. */
public final class Workflows {
    private static final JsonProvider JSON = JsonProvider.provider();
    private static final String OF_THE_CASE = "sample.Case$";
    private static final int LONGEST_TEXT = 300;
    private static final int MOST_CAUSES = 100;

    /** By name, so that this class compiles without the Validation API. */
    private static final Map<String, String> BUILT_IN = Map.ofEntries(
            Map.entry("java.lang.Throwable", "BaseException"),
            Map.entry("java.lang.Exception", "Exception"),
            Map.entry("java.lang.IllegalArgumentException", "ValueError"),
            Map.entry("jakarta.ai.agent.LLMException", "LLMException"),
            Map.entry("jakarta.ai.agent.LargeLanguageModel", "LargeLanguageModel"),
            Map.entry("jakarta.ai.agent.Result", "Result"),
            Map.entry("jakarta.enterprise.event.Event", "Events"),
            Map.entry("jakarta.enterprise.inject.ResolutionException", "ResolutionException"),
            Map.entry("jakarta.validation.ConstraintViolationException", "ConstraintViolationException"),
            Map.entry("agentic.tck.Engine$Refused", "DeploymentException"),
            Map.entry("sample.Case$Numbers", "list"));

    // One case runs at a time, and these are emptied after it.
    private static final Map<Object, String> LABELS =
            Collections.synchronizedMap(new IdentityHashMap<>());
    private static final Map<Object, Integer> SERIALS = new IdentityHashMap<>();
    private static final List<JsonObject> RECORDS = Collections.synchronizedList(new ArrayList<>());

    /** A bean that comes as a proxy. In a list, since a proxy never returns the bare instance. */
    public interface Proxied {
        List<Object> itself();
    }

    public interface Script {
        void run() throws Exception;
    }

    private Workflows() {}

    public static JsonObject observationOf(Script script) throws Exception {
        forget(); // what the last case noted while the runner closed its containers
        JsonObjectBuilder observation = JSON.createObjectBuilder();
        try {
            script.run();
        } catch (Engine.Refused refusal) {
            observation.add("error", seen(refusal, 0));
        }
        observation.add("records", JSON.createArrayBuilder(List.copyOf(RECORDS)));
        forget();
        return observation.build();
    }

    private static void forget() {
        LABELS.clear();
        RECORDS.clear();
        synchronized (SERIALS) {
            SERIALS.clear();
        }
    }

    public static SeContainer boot(Class<?>... classes) {
        return Engine.boot(classes);
    }

    /** The model gets the text of all messages, since Jakarta gives a history no form. */
    public static void useModel(UnaryOperator<String> model) {
        ModelServer.answerWith(messages -> model.apply(
                messages.stream().map(ModelServer.Message::text).collect(joining("\n"))));
    }

    public static <T> T labelled(T value, String label) {
        LABELS.put(value, label);
        return value;
    }

    public static String label(Object value) {
        return LABELS.getOrDefault(value, "");
    }

    public static void note(Object by, String name, Object... values) {
        noteFor(null, by, name, values);
    }

    /** A bean is made when its proxy is first used, and so notes that before this record. */
    public static void noteFor(Object event, Object by, String name, Object... values) {
        JsonArrayBuilder described = JSON.createArrayBuilder();
        for (Object value : values) {
            described.add(seen(inside(value), 0));
        }
        JsonObjectBuilder record = JSON.createObjectBuilder()
                .add("name", name)
                .add("values", described)
                .add("lane", label(event));
        if (by != null) {
            record.add("by", seen(by, 0));
        }
        RECORDS.add(record.build());
    }

    /** Without what CDI itself puts around it. */
    private static Object inside(Object value) {
        if (value instanceof ObserverException wrapper && wrapper.getCause() != null) {
            return wrapper.getCause();
        }
        return value instanceof Proxied bean ? bean.itself().getFirst() : value;
    }

    private static JsonObjectBuilder seen(Object value, int depth) {
        JsonObjectBuilder seen = JSON.createObjectBuilder();
        return switch (value) {
            case null -> seen;
            case Boolean it -> seen.add("literal", it);
            case Integer it -> seen.add("literal", it);
            case Double it -> seen.add("literal", it);
            case String it -> seen.add("literal", it);
            case List<?> it when label(it).isEmpty() && typesOf(it).contains("list") ->
                seen.add("literal", JSON.createArrayBuilder(it));
            default -> object(value, depth);
        };
    }

    private static JsonObjectBuilder object(Object value, int depth) {
        JsonObjectBuilder seen = JSON.createObjectBuilder()
                .add("types", JSON.createArrayBuilder(typesOf(value)))
                .add("label", label(value))
                .add("serial", serialOf(value));
        if (value instanceof Throwable error && label(error).isEmpty()) {
            boolean isRefusal = error instanceof Engine.Refused; // the engine's words lie deepest
            seen.add("text", textOf(isRefusal ? Engine.withAllCauses(error).getLast() : error));
            if (error.getCause() != null && depth < MOST_CAUSES) {
                seen.add("cause", seen(error.getCause(), depth + 1));
            }
        }
        return seen;
    }

    private static int serialOf(Object value) {
        synchronized (SERIALS) {
            return SERIALS.computeIfAbsent(value, unknown -> SERIALS.size() + 1);
        }
    }

    private static String textOf(Throwable error) {
        String message = String.valueOf(error.getMessage()).strip().replaceAll("\\s+", " ");
        String start = message.substring(0, Math.min(message.length(), LONGEST_TEXT));
        return error.getClass().getSimpleName() + "(" + start + ")";
    }

    private static Set<String> typesOf(Object value) {
        var names = new LinkedHashSet<String>();
        var pending = new ArrayList<Class<?>>(List.of(value.getClass()));
        while (!pending.isEmpty()) {
            Class<?> type = pending.removeFirst();
            if (type.getSuperclass() != null && type.getSuperclass() != Object.class) {
                pending.add(type.getSuperclass());
            }
            pending.addAll(List.of(type.getInterfaces()));
            names.add(nameOf(type));
        }
        names.remove("");
        names.add("object");
        return names;
    }

    /** A namesake is nested in a class of the case's name, and a name that Java uses ends in _. */
    private static String nameOf(Class<?> type) {
        String name = type.getName();
        boolean isDeclared = name.startsWith(OF_THE_CASE) && type.isMemberClass();
        if (!isDeclared || BUILT_IN.containsKey(name) || name.equals(OF_THE_CASE + "Foreign")) {
            return BUILT_IN.getOrDefault(name, "");
        }
        return name.substring(OF_THE_CASE.length()).split("\\$")[0].replaceFirst("_$", "");
    }
}
