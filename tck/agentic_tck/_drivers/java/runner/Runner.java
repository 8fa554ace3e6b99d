package agentic.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.stream.JsonParser;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.StringReader;
import java.lang.reflect.InvocationTargetException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Speaks the kit's protocol: it compiles the source of each case, runs it, and never judges. */
public final class Runner {
    private static final long STACK_BYTES = 64L << 20;
    private static final PrintStream KIT =
            new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8);

    private static CaseCompiler compiler;

    /** Something that the engine's description must mend. The message names the remedy. */
    static final class Unfit extends RuntimeException {
        Unfit(String message) {
            super(message);
        }
    }

    public static void main(String[] arguments) {
        var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.setIn(InputStream.nullInputStream());
        System.setErr(Secrets.hiddenFrom(System.err));
        System.setOut(System.err);
        Logger.getLogger("").setLevel(Level.WARNING);
        // This thread only reads, so that the end of stdin halts a case that hangs.
        var worker = Executors.newSingleThreadExecutor();
        orHalt(() -> {
            for (String line; (line = requests.readLine()) != null; ) {
                String request = line;
                worker.execute(() -> orHalt(() -> serve(request)));
            }
        });
        Runtime.getRuntime().halt(0);
    }

    private interface Work {
        void run() throws Exception;
    }

    /** Threads of the engine and of the model would keep a broken runner alive. */
    private static void orHalt(Work work) {
        try {
            work.run();
        } catch (Unfit unfit) {
            System.err.println("unfit: " + unfit.getMessage());
            Runtime.getRuntime().halt(2);
        } catch (Throwable error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private static void serve(String line) throws Exception {
        Probes.requireJson();
        JsonObject request = withoutObjects(line);
        JsonObjectBuilder answer = switch (request.getString("command")) {
            case "start" -> start();
            case "run" -> run(request.getInt("number"), request.getString("source"));
            default -> null;
        };
        if (answer == null) {
            Runtime.getRuntime().halt(0);
        }
        KIT.print(Secrets.hiddenInData(Wire.text(answer.build())) + "\n");
        KIT.flush();
    }

    /** The case itself is not needed, and may hold numbers past a parser's limits. */
    private static JsonObject withoutObjects(String line) {
        var request = Wire.object();
        try (JsonParser parser = Wire.JSON.createParser(new StringReader(line))) {
            parser.next();
            while (parser.next() == JsonParser.Event.KEY_NAME) {
                String key = parser.getString();
                if (parser.next() == JsonParser.Event.START_OBJECT) {
                    parser.skipObject();
                } else {
                    request.add(key, parser.getValue());
                }
            }
        }
        return request.build();
    }

    private static JsonObjectBuilder start() throws Exception {
        JsonObject described = Wire.read(System.getenv("AGENTIC_TCK_ENGINE"));
        Secrets.are(Wire.texts(described.getJsonArray("secrets")));
        Engine.describe(described, ModelServer.start());
        JsonObjectBuilder details = Probes.details();
        compiler = new CaseCompiler();
        var implementation = Wire.object()
                .add("name", "a Java engine")
                .add("language", "java")
                .add("capabilities", Wire.JSON.createArrayBuilder())
                .add("details", details);
        return Wire.object().add("version", 1).add("implementation", implementation);
    }

    private static JsonObjectBuilder run(int number, String source) throws Exception {
        var answer = Wire.object().add("number", number);
        try {
            ClassLoader loader = compiler.load(source, "case-" + number);
            return answer.add("observation", observe(loader));
        } catch (CaseCompiler.Failed failed) {
            return answer.add("error", "the case does not compile: " + failed.getMessage());
        } catch (ExecutionException failed) {
            return answer.add("error", Probes.chainOf(failed.getCause()));
        }
    }

    /** On a thread of its own, so that no thread-local value reaches the next case. */
    private static JsonObject observe(ClassLoader loader) throws Exception {
        var task = new FutureTask<>(() -> {
            try {
                var observation = loader.loadClass("sample.Case").getMethod("run").invoke(null);
                return (JsonObject) Objects.requireNonNull(observation, "observation");
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause() instanceof Exception cause ? cause : thrown;
            } finally {
                Leftovers.release(loader);
            }
        });
        var thread = new Thread(null, task, "case", STACK_BYTES);
        thread.setContextClassLoader(loader);
        thread.start();
        thread.join();
        Leftovers.endThreadsOf(loader);
        ModelServer.forget();
        return task.get();
    }
}
