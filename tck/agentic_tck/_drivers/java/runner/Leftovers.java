package agentic.tck;

import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Ends what a case leaves behind, and drops what would keep its classes alive. */
final class Leftovers {
    private static final Duration TO_END_A_THREAD = Duration.ofSeconds(3);
    private static final Queue<SeContainer> CONTAINERS = new ConcurrentLinkedQueue<>();
    private static final Queue<String> WELD_IDS = new ConcurrentLinkedQueue<>();

    static void add(SeContainer container) {
        CONTAINERS.add(container);
    }

    /** Weld keeps a container that fails to start in a registry, where only its id finds it. */
    static void expectOf(SeContainerInitializer initializer) {
        if (initializer.getClass().getName().equals("org.jboss.weld.environment.se.Weld")) {
            String id = UUID.randomUUID().toString();
            try {
                initializer.getClass().getMethod("containerId", String.class).invoke(initializer, id);
            } catch (ReflectiveOperationException error) {
                throw new IllegalStateException(error);
            }
            WELD_IDS.add(id);
        }
    }

    static void release(ClassLoader loader) throws ReflectiveOperationException {
        for (SeContainer container; (container = CONTAINERS.poll()) != null; ) {
            try {
                if (container.isRunning()) {
                    container.close();
                }
            } catch (RuntimeException failure) {
                failure.printStackTrace();
            }
        }
        for (String id; (id = WELD_IDS.poll()) != null; ) {
            Class<?> registry = Class.forName("org.jboss.weld.Container");
            if ((Boolean) registry.getMethod("isSet", String.class).invoke(null, id)) {
                Object stillborn = registry.getMethod("instance", String.class).invoke(null, id);
                registry.getMethod("cleanup").invoke(stillborn);
            }
        }
        releaseConfig(loader);
    }

    /** MicroProfile Config keeps a configuration for each class loader until it is told not to. */
    private static void releaseConfig(ClassLoader loader) throws ReflectiveOperationException {
        String api = "org.eclipse.microprofile.config.";
        Class<?> type = Probes.classNamed(api + "spi.ConfigProviderResolver").orElse(null);
        if (type != null && Probes.providerOf(type).isPresent()) {
            Object resolver = type.getMethod("instance").invoke(null);
            Object config = type.getMethod("getConfig", ClassLoader.class).invoke(resolver, loader);
            type.getMethod("releaseConfig", Class.forName(api + "Config")).invoke(resolver, config);
        }
    }

    /** An engine's own threads may live on, as in a static pool, but not with the case's code. */
    static void endThreadsOf(ClassLoader loader) throws InterruptedException {
        long deadline = System.nanoTime() + TO_END_A_THREAD.toNanos();
        for (Thread thread : allThreads()) {
            if (thread.getContextClassLoader() != loader) {
                continue;
            }
            while (runsCodeOf(loader, thread)) {
                if (System.nanoTime() > deadline) {
                    throw new IllegalStateException(
                            "the case left a thread that can't be ended: " + thread.getName());
                }
                thread.interrupt();
                thread.join(10);
            }
            thread.setContextClassLoader(Leftovers.class.getClassLoader());
        }
    }

    private static Thread[] allThreads() {
        var threads = new Thread[Thread.activeCount() + 64];
        return Arrays.copyOf(threads, Thread.enumerate(threads));
    }

    private static boolean runsCodeOf(ClassLoader loader, Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> loader.getName().equals(frame.getClassLoaderName()));
    }
}
