package plain;

import jakarta.ai.agent.LLMException;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.io.StringReader;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Map;
import java.util.regex.Pattern;

/** Reading a reply. */
public abstract class Replies extends Prompts {
    private static final Pattern THOUGHT = Pattern.compile("(?s)\\A\\s*<think>.*?</think>");
    private static final Pattern FENCE = Pattern.compile("(?s)(`{3,})(?:[^\\n`]*\\n|json)?(.*)\\1");

    @SuppressWarnings("unchecked") // `cast` refuses a primitive's class
    protected <T> T read(String reply, Class<T> type) {
        if (type == String.class) {
            return (T) reply;
        }
        try {
            String json = unfenced(THOUGHT.matcher(reply).replaceFirst("").strip());
            JsonValue value = parse(json);
            require(value != JsonValue.NULL, "It is null.");
            checkShape(value, type);
            return (T) convert(json, Members.boxed(type));
        } catch (RuntimeException error) {
            throw new LLMException("The reply is no " + type.getSimpleName() + ".", error);
        }
    }

    protected Object convert(String json, Class<?> type) {
        return jsonb().fromJson(json, type);
    }

    private String unfenced(String text) {
        var fence = FENCE.matcher(text);
        return fence.matches() ? fence.group(2) : text;
    }

    private JsonValue parse(String json) {
        try (var parser = Model.JSON.createParser(new StringReader(json))) {
            parser.next();
            JsonValue value = parser.getValue();
            require(!parser.hasNext(), "Text follows the value.");
            return value;
        }
    }

    /** JSON-B takes any word for false and an array for its last item, and makes up what a record lacks. */
    private void checkShape(JsonValue value, Type type) {
        Class<?> raw = Members.raw(type);
        if (value == JsonValue.NULL) {
            require(!raw.isPrimitive(), "A primitive is null.");
        } else if (Members.boxed(raw) == Boolean.class) {
            require(value == JsonValue.TRUE || value == JsonValue.FALSE, "It is no boolean.");
        } else if (raw.isArray()) {
            value.asJsonArray().forEach(it -> checkShape(it, raw.getComponentType()));
        } else if (Collection.class.isAssignableFrom(raw)) {
            value.asJsonArray().forEach(it -> checkShape(it, argument(type, 0)));
        } else if (Map.class.isAssignableFrom(raw)) {
            value.asJsonObject().values().forEach(it -> checkShape(it, argument(type, 1)));
        } else if (raw.isRecord()) {
            for (RecordComponent component : raw.getRecordComponents()) {
                JsonValue member = value.asJsonObject().get(component.getName());
                require(member != null, "It lacks " + component.getName() + ".");
                checkShape(member, component.getGenericType());
            }
        } else if (value instanceof JsonObject members) {
            for (Field field : Members.publicFields(raw)) {
                if (members.containsKey(field.getName())) {
                    checkShape(members.get(field.getName()), field.getGenericType());
                }
            }
        } else if (value instanceof JsonArray) {
            require(raw == Object.class, "It is an array.");
        }
    }

    private static Type argument(Type type, int place) {
        return type instanceof ParameterizedType it ? it.getActualTypeArguments()[place] : Object.class;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
