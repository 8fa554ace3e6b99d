package plain;

import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbConfig;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Filling a prompt. */
public abstract class Prompts {
    private Jsonb jsonb;

    protected synchronized Jsonb jsonb() {
        if (jsonb == null) {
            jsonb = JsonbBuilder.create(new JsonbConfig().withNullValues(true));
        }
        return jsonb;
    }

    protected String fill(String prompt, Object[] parameters) {
        if (prompt == null || parameters == null) {
            throw new IllegalArgumentException("The prompt or its parameters are null.");
        }
        List<String> pieces = split(prompt);
        int tokens = pieces.size() - 1;
        checkCount(tokens, parameters.length);
        if (tokens == 0) {
            return parameters.length == 0 ? plainPrompt(prompt) : withContext(prompt, parameters[0]);
        }
        var filled = new StringBuilder(pieces.get(0));
        for (int place = 0; place < tokens; place++) {
            filled.append(write(parameters[place])).append(pieces.get(place + 1));
        }
        return filled.toString();
    }

    protected List<String> split(String prompt) {
        return List.of(prompt.split("\\{}", -1));
    }

    protected void checkCount(int tokens, int parameters) {
        if (tokens == 0 ? parameters > 1 : parameters != tokens) {
            throw new IllegalArgumentException(tokens + " tokens got " + parameters + " parameters.");
        }
    }

    protected String plainPrompt(String prompt) {
        return prompt;
    }

    protected String withContext(String prompt, Object context) {
        return prompt + "\n\n" + write(context);
    }

    protected String write(Object parameter) {
        try {
            checkForm(parameter, Collections.newSetFromMap(new IdentityHashMap<>()));
            return parameter == null ? "null" : jsonb().toJson(parameter);
        } catch (RuntimeException | ReflectiveOperationException error) {
            throw new IllegalArgumentException("A parameter has no JSON form.", error);
        }
    }

    /** JSON-B would write a bare object as `{}` and NaN as a word, and overflow on a cycle. */
    private void checkForm(Object value, Set<Object> around) throws ReflectiveOperationException {
        if (value == null) {
            return;
        }
        boolean isOddNumber = value instanceof Double number && !Double.isFinite(number);
        if (isOddNumber || value.getClass() == Object.class || !around.add(value)) {
            throw new IllegalArgumentException("A " + value.getClass().getName() + " is at fault.");
        }
        for (Object part : partsOf(value)) {
            checkForm(part, around);
        }
        around.remove(value);
    }

    private Collection<?> partsOf(Object value) throws ReflectiveOperationException {
        return switch (value) {
            case Collection<?> items -> items;
            case Map<?, ?> map -> map.values();
            case Object[] items -> Arrays.asList(items);
            default -> Members.valuesOf(value);
        };
    }
}
