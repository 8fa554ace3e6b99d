package agentic.tck;

import jakarta.ai.agent.LLMException;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.json.Json;
import jakarta.json.JsonArrayBuilder;
import jakarta.json.JsonBuilderFactory;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Notes what comes of a query case, in the form that docs/implementers/queries.md gives. It never judges. */
public final class Queries {
    private static final JsonBuilderFactory JSON = Json.createBuilderFactory(Map.of());
    private static final int LONGEST_MESSAGE = 300;
    private static final Map<Class<?>, String> KINDS = Map.ofEntries(
            Map.entry(String.class, "string"),
            Map.entry(Boolean.class, "boolean"),
            Map.entry(Integer.class, "integer"),
            Map.entry(Long.class, "integer"),
            Map.entry(BigInteger.class, "integer"),
            Map.entry(Double.class, "number"),
            Map.entry(BigDecimal.class, "decimal"),
            Map.entry(LocalDate.class, "date"),
            Map.entry(LocalDateTime.class, "datetime"),
            Map.entry(OffsetDateTime.class, "datetime"),
            Map.entry(UUID.class, "uuid"));
    private static final List<JsonObject> TURNS = new CopyOnWriteArrayList<>();

    private Queries() {}

    /** Boots a container with these classes, and makes the calls in it. */
    public static JsonObject observe(Consumer<SeContainer> calls, Class<?>... classes) {
        TURNS.clear();
        JsonObjectBuilder observation = JSON.createObjectBuilder();
        try (SeContainer container = Engine.boot(classes)) {
            try {
                calls.accept(container);
            } catch (RuntimeException error) {
                observation.add("stopped", chainOf(error));
            }
        } catch (Engine.Refused refusal) {
            observation.add("stopped", chainOf(refusal.getCause()));
        }
        return observation.add("turns", JSON.createArrayBuilder(TURNS)).build();
    }

    /** Makes one query, and returns its result. With a null reply, the model fails. */
    public static Object ask(String reply, Callable<Object> query) {
        List<JsonObject> requests = new CopyOnWriteArrayList<>();
        ModelServer.answerWith(messages -> {
            requests.add(requestOf(messages));
            if (reply == null) {
                throw new IllegalStateException("The model is down.");
            }
            return reply;
        });
        JsonObjectBuilder turn = JSON.createObjectBuilder();
        Object result = null;
        Throwable raised = null;
        try {
            result = query.call();
        } catch (Exception | StackOverflowError | AssertionError error) {
            raised = error;
        }
        if (raised == null) {
            turn.add("returned", tagged(result));
        } else {
            turn.add("raised", chainOf(raised));
        }
        TURNS.add(turn.add("requests", JSON.createArrayBuilder(requests)).build());
        return result;
    }

    private static JsonObject requestOf(List<ModelServer.Message> messages) {
        List<List<String>> pairs = messages.stream().map(it -> List.of(it.role(), it.text())).toList();
        return JSON.createObjectBuilder()
                .add("messages", JSON.createArrayBuilder(pairs))
                .add("is_awaited", false)
                .build();
    }

    private static JsonObjectBuilder tagged(Object it) {
        JsonObjectBuilder value = JSON.createObjectBuilder();
        if (it == null) {
            return value.add("kind", "null");
        }
        if (KINDS.containsKey(it.getClass())) {
            return value.add("kind", KINDS.get(it.getClass())).add("text", it.toString());
        }
        if (it instanceof Object[] array) {
            return value.add("kind", "list").add("items", each(Arrays.asList(array)));
        }
        if (it instanceof List<?> list) {
            return value.add("kind", "list").add("items", each(list));
        }
        if (it instanceof Map<?, ?> map) {
            return withEntries(value.add("kind", "map"), map);
        }
        Class<?> declared = it.getClass();
        while (declared != null && !declared.getNestHost().getName().equals("sample.Case")) {
            declared = declared.getSuperclass(); // an engine's own subclass counts as the case's
        }
        if (declared == null) {
            return value.add("kind", "opaque").add("type", it.getClass().getName());
        }
        value.add("type", declared.getName().split("\\$")[1]); // a namesake goes by its holder
        if (it instanceof Enum<?> constant) {
            String name = constant.name();
            return value.add("kind", "enum").add("text", name).add("items", each(List.of(name)));
        }
        return withEntries(value.add("kind", "record"), fieldsOf(it, declared));
    }

    private static JsonArrayBuilder each(Collection<?> items) {
        JsonArrayBuilder array = JSON.createArrayBuilder();
        items.forEach(it -> array.add(tagged(it)));
        return array;
    }

    private static JsonObjectBuilder withEntries(JsonObjectBuilder value, Map<?, ?> entries) {
        List<String> keys = entries.keySet().stream().map(String::valueOf).toList();
        return value.add("keys", JSON.createArrayBuilder(keys)).add("items", each(entries.values()));
    }

    private static Map<String, Object> fieldsOf(Object it, Class<?> type) {
        if (type == Object.class) {
            return new LinkedHashMap<>();
        }
        Map<String, Object> fields = fieldsOf(it, type.getSuperclass());
        for (Field field : type.getDeclaredFields()) {
            if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                field.setAccessible(true);
                try {
                    fields.put(field.getName(), field.get(it));
                } catch (IllegalAccessException error) {
                    throw new AssertionError(error);
                }
            }
        }
        return fields;
    }

    private static JsonArrayBuilder chainOf(Throwable first) {
        JsonArrayBuilder chain = JSON.createArrayBuilder();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable error = first; error != null && seen.add(error); error = error.getCause()) {
            String text = error.toString();
            JsonObjectBuilder noted = JSON.createObjectBuilder()
                    .add("classes", JSON.createArrayBuilder(classesOf(error)))
                    .add("text", text.codePoints().limit(LONGEST_MESSAGE)
                            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                            .toString())
                    .add("is_the_models", false);
            if (error == first) {
                boolean isOfTheApi = error instanceof IllegalArgumentException || error instanceof LLMException;
                noted.add("stray", isOfTheApi ? "" : error.getClass().getSimpleName());
            }
            chain.add(noted);
        }
        return chain;
    }

    private static List<String> classesOf(Throwable error) {
        List<String> names = new ArrayList<>();
        for (Class<?> type = error.getClass(); type != Object.class; type = type.getSuperclass()) {
            names.add(type.getName());
        }
        if (error instanceof IllegalArgumentException) {
            names.add("ValueError");
        }
        if (error instanceof LLMException) {
            names.add("LLMException");
        }
        return names;
    }
}
