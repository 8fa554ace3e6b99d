package findings;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Instance;
import java.util.Comparator;

/** Runs every program of the archive when its container has started, in Weld SE or in a server. */
@ApplicationScoped
public class Main {
    void run(@Observes Startup started, Instance<Program> programs) {
        programs.stream()
                .sorted(Comparator.comparing(program -> program.getClass().getName()))
                .forEach(Program::run);
    }
}
