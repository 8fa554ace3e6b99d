package faulty;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import plain.AgentExtension;
import plain.Engine;

/**
 * The setting `faulty.choice` names a file, which holds the name of an engine's class. It is read
 * at each deployment, so that one JVM serves every engine.
 */
public class FaultyExtension extends AgentExtension {
    @Override
    protected Engine newEngine() {
        try {
            String name = Files.readString(Path.of(System.getProperty("faulty.choice")));
            return (Engine) Class.forName(name).getDeclaredConstructor().newInstance();
        } catch (IOException | ReflectiveOperationException error) {
            throw new IllegalStateException("No engine is chosen.", error);
        }
    }
}
