package agentic.tck;

import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.JsonString;
import jakarta.json.spi.JsonProvider;
import java.io.StringReader;
import java.util.List;

/** JSON as the protocol and the model carry it. */
final class Wire {
    static final JsonProvider JSON = JsonProvider.provider();

    static JsonObjectBuilder object() {
        return JSON.createObjectBuilder();
    }

    static JsonObject read(String text) {
        try (var reader = JSON.createReader(new StringReader(text))) {
            return reader.readObject();
        }
    }

    static List<String> texts(JsonArray array) {
        return array.getValuesAs(JsonString::getString);
    }

    /** One line. Half a surrogate pair is escaped, since UTF-8 would turn it into "?". */
    static String text(JsonObject value) {
        var text = new StringBuilder();
        value.toString().codePoints().forEach(point -> {
            if (Character.getType(point) == Character.SURROGATE) {
                text.append("\\u").append(Integer.toHexString(point));
            } else {
                text.appendCodePoint(point);
            }
        });
        return text.toString();
    }
}
