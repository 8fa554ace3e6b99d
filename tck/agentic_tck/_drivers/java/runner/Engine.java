package agentic.tck;

import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.json.JsonObject;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The described engine, in a new container for each call of {@link #boot}. */
public final class Engine {
    /** A case deploys a few classes, for which Weld's thread pools cost more than they save. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "org.jboss.weld.bootstrap.concurrentDeployment", "false",
            "org.jboss.weld.bootstrap.preloaderThreadPoolSize", "0",
            "org.jboss.weld.se.shutdownHook", "false");

    private static List<Class<?>> extensions;
    private static List<Class<?>> beans;

    /** The engine's own code refused the deployment. The cause is the container's exception. */
    public static final class Refused extends RuntimeException {
        Refused(Throwable cause) {
            super(cause);
        }
    }

    /** A container does not start with nothing to deploy. */
    static final class Nothing {
        private Nothing(Void notABean) {}
    }

    static void describe(JsonObject described, String modelUrl) {
        DEFAULTS.forEach(System::setProperty);
        JsonObject settings = described.getJsonObject("settings");
        for (String name : settings.keySet()) {
            System.setProperty(name, settings.getString(name).replace("{model}", modelUrl));
        }
        extensions = classesOf(described, "extensions");
        beans = classesOf(described, "beans");
        for (Class<?> type : extensions) {
            if (!Extension.class.isAssignableFrom(type)) {
                throw new Runner.Unfit(type.getName() + " in `extensions` is not a CDI Extension;"
                        + " if it is a bean, move it to `beans`");
            }
        }
    }

    private static List<Class<?>> classesOf(JsonObject described, String key) {
        var classes = new ArrayList<Class<?>>();
        for (String name : Wire.texts(described.getJsonArray(key))) {
            String subject = "the class %s in `%s`".formatted(name, key);
            try {
                Class<?> type = Probes.classNamed(name).orElseThrow(() -> new Runner.Unfit(subject
                        + " is not found; give its full name, with $ before a nested class, and add"
                        + " what holds it to `maven`, `classpath` or `sources`"));
                type.getDeclaredMethods(); // a container skips a class that it can't link
                type.getDeclaredFields();
                classes.add(type);
            } catch (UnsupportedClassVersionError newer) {
                throw new Runner.Unfit(subject + " was compiled for a newer Java than "
                        + Runtime.version().feature() + "; set JAVA_HOME to a newer JDK");
            } catch (LinkageError error) {
                throw new Runner.Unfit(subject + " can't be loaded; add what it needs to `maven`"
                        + " or `classpath`. " + error);
            }
        }
        return classes;
    }

    @SuppressWarnings("unchecked")
    public static SeContainer boot(Class<?>... classes) {
        var initializer = SeContainerInitializer.newInstance()
                .disableDiscovery()
                .addExtensions(extensions.toArray(Class[]::new))
                .addBeanClasses(Nothing.class)
                .addBeanClasses(beans.toArray(Class[]::new))
                .addBeanClasses(classes);
        Leftovers.expectOf(initializer);
        try {
            SeContainer container = initializer.initialize();
            Leftovers.add(container);
            return container;
        } catch (DefinitionException | DeploymentException failure) {
            String[] parts = initializer.getClass().getName().split("\\.");
            String container = String.join(".", Arrays.copyOf(parts, 3)) + ".";
            if (withAllCauses(failure).stream().anyMatch(it -> isTheEngines(it, container))) {
                throw new Refused(failure);
            }
            throw failure;
        }
    }

    /** It was raised under the engine's code, and not by the container or the JVM's linker. */
    private static boolean isTheEngines(Throwable raised, String containerPackage) {
        List<String> callers = Arrays.stream(raised.getStackTrace())
                .filter(frame -> frame.getModuleName() == null)
                .map(StackTraceElement::getClassName)
                .toList();
        List<CodeSource> own = Stream.concat(extensions.stream(), beans.stream())
                .map(Engine::placeOf)
                .toList();
        return !(raised instanceof LinkageError || raised instanceof ClassNotFoundException)
                && !callers.isEmpty()
                && !callers.getFirst().startsWith(containerPackage)
                && callers.stream()
                        .filter(name -> !name.startsWith(containerPackage))
                        .flatMap(name -> Probes.classNamed(name).stream())
                        .anyMatch(type -> own.contains(placeOf(type)));
    }

    private static CodeSource placeOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource();
    }

    static List<Throwable> withAllCauses(Throwable failure) {
        var found = new ArrayList<>(List.of(failure));
        for (int next = 0; next < found.size(); next++) {
            Throwable one = found.get(next);
            Stream.concat(Stream.of(one.getCause()), Stream.of(one.getSuppressed()))
                    .filter(Objects::nonNull)
                    .filter(cause -> found.stream().noneMatch(known -> known == cause))
                    .toList()
                    .forEach(found::add);
        }
        return found;
    }
}
