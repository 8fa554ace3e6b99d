package agentic.tck;

import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.json.JsonException;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.spi.JsonProvider;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds out at the start what the class path holds, so that no case fails for a missing part. */
final class Probes {
    private static final ClassLoader LOADER = Probes.class.getClassLoader();
    private static final String API_POM =
            "META-INF/maven/jakarta.agentic-ai/jakarta.agentic-ai-api/pom.properties";
    private static final String JSON_PROVIDER = "jakarta.json.provider";

    static void requireJson() {
        try {
            // Without the property, each call of `Json` searches the class path again.
            System.setProperty(JSON_PROVIDER, JsonProvider.provider().getClass().getName());
        } catch (JsonException absent) {
            throw lacking("a JSON-P provider", "org.eclipse:yasson:3.0.4");
        }
    }

    static JsonObjectBuilder details() throws Exception {
        var details = Wire.object()
                .add("api", api())
                .add("handler", handler())
                .add("container", titleOf(container()))
                .add("json", titleOf(Wire.JSON.getClass()))
                .add("validation", validation())
                .add("jdk", Runtime.version().toString());
        try {
            Engine.boot().close();
        } catch (RuntimeException | LinkageError failure) {
            throw new Runner.Unfit("the container does not start, even with no agent. Check"
                    + " `extensions`, `beans` and the settings, and that `maven` or `classpath`"
                    + " has all that the engine needs. " + chainOf(failure));
        }
        return details;
    }

    private static Runner.Unfit lacking(String part, String coordinate) {
        return new Runner.Unfit(
                "the class path lacks %s; add \"%s\" to `maven`".formatted(part, coordinate));
    }

    private static String api() throws IOException {
        var pom = new Properties();
        try (var stream = LOADER.getResourceAsStream(API_POM)) {
            if (stream != null) {
                pom.load(stream);
            }
        }
        return pom.getProperty("version", "of an unknown version");
    }

    private static String handler() {
        return Stream.of("HandleException", "OnException")
                .filter(name -> classNamed("jakarta.ai.agent." + name).isPresent())
                .findFirst()
                .orElseThrow(() -> new Runner.Unfit("the API on the class path has neither"
                        + " @HandleException nor @OnException; use 1.0.0-M1 or a later one"));
    }

    private static Class<?> container() {
        return providerOf(SeContainerInitializer.class).orElseThrow(
                () -> lacking("a CDI SE container", "org.jboss.weld.se:weld-se-core:6.0.4.Final"));
    }

    private static String validation() throws Exception {
        var provider =
                classNamed("jakarta.validation.spi.ValidationProvider").flatMap(Probes::providerOf);
        if (provider.isEmpty()) {
            return "none";
        }
        try {
            // An engine may take a provider that does not start for none, and check nothing.
            var validation = Class.forName("jakarta.validation.Validation");
            var factory = validation.getMethod("buildDefaultValidatorFactory").invoke(null);
            ((AutoCloseable) factory).close();
        } catch (ReflectiveOperationException failure) {
            throw new Runner.Unfit("the Validation provider does not start. If it lacks Expression"
                    + " Language, add \"org.glassfish.expressly:expressly:6.0.0\" to `maven`. "
                    + chainOf(failure.getCause()));
        }
        return titleOf(provider.get());
    }

    static Optional<Class<?>> classNamed(String name) {
        try {
            return Optional.of(Class.forName(name, false, LOADER));
        } catch (ClassNotFoundException absent) {
            return Optional.empty();
        }
    }

    static Optional<Class<?>> providerOf(Class<?> service) {
        return ServiceLoader.load(service, LOADER).stream().findFirst().map(it -> it.type());
    }

    /** As the manifest of its jar gives it, and never a path. */
    private static String titleOf(Class<?> type) throws IOException, URISyntaxException {
        var place = new File(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        if (place.isFile()) {
            try (var jar = new JarFile(place)) {
                var manifest = jar.getManifest();
                for (String[] keys : new String[][] {
                    {"Bundle-Name", "Bundle-Version"},
                    {"Implementation-Title", "Implementation-Version"}
                }) {
                    if (manifest != null) {
                        String title = manifest.getMainAttributes().getValue(keys[0]);
                        String version = manifest.getMainAttributes().getValue(keys[1]);
                        if (title != null && version != null) {
                            return title + " " + version;
                        }
                    }
                }
            }
        }
        return type.getName();
    }

    /** The exception and its causes, without the stack traces that some put in their messages. */
    static String chainOf(Throwable failure) {
        return Engine.withAllCauses(failure).stream()
                .limit(5)
                .map(it -> Secrets.hidden(it.toString()).lines().findFirst().orElse(""))
                .map(line -> line.length() > 280 ? line.substring(0, 280) + "..." : line)
                .distinct()
                .collect(Collectors.joining("; caused by "));
    }
}
