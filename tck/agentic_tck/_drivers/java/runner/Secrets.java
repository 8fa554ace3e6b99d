package agentic.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;

/** Keeps the values of secret settings out of all that the kit hears, if an engine repeats them. */
final class Secrets {
    /** A shorter value may be in a case by chance, and hiding it would change the observation. */
    private static final int SHORTEST_IN_DATA = 16;
    private static final int SHORTEST_IN_MESSAGES = 5;

    private static volatile List<String> values = List.of();

    static void are(List<String> secrets) {
        values = secrets.stream().sorted((a, b) -> b.length() - a.length()).toList();
    }

    static String hidden(String message) {
        return without(message, SHORTEST_IN_MESSAGES);
    }

    static String hiddenInData(String json) {
        return without(json, SHORTEST_IN_DATA);
    }

    private static String without(String text, int shortest) {
        for (String value : values) {
            if (value.length() >= shortest) {
                String quoted = Wire.JSON.createValue(value).toString();
                text = text.replace(quoted.substring(1, quoted.length() - 1), "***");
                for (String line : value.lines().filter(it -> it.length() >= shortest).toList()) {
                    text = text.replace(line, "***");
                }
            }
        }
        return text;
    }

    static PrintStream hiddenFrom(PrintStream log) {
        var byLine = new OutputStream() {
            private final ByteArrayOutputStream line = new ByteArrayOutputStream();

            @Override
            public synchronized void write(int next) {
                line.write(next);
                if (next == '\n') {
                    log.print(hidden(line.toString(UTF_8)));
                    log.flush();
                    line.reset();
                }
            }
        };
        return new PrintStream(byLine, true, UTF_8);
    }
}
