package findings;

import jakarta.ai.agent.Agent;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;

/** Every class with @Agent is discovered. The archive has CDI's default discovery mode. */
@Dependent
public class AgentWithoutScope extends Program {
    public record ForScoped() {}

    public record ForPlain() {}

    @Agent
    @WorkflowScoped
    public static class Scoped {
        @Trigger
        public void start(ForScoped event) {
            note("triggered");
        }
    }

    @Agent
    public static class Plain {
        @Trigger
        public void start(ForPlain event) {
            note("triggered");
        }
    }

    @Override
    void run() {
        control("@Agent with @WorkflowScoped", new ForScoped(), "triggered");
        finding("@Agent alone", new ForPlain(), "triggered");
    }
}
