package findings;

import jakarta.ai.agent.Action;
import jakarta.ai.agent.Agent;
import jakarta.ai.agent.Outcome;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;

/** A workflow-scoped agent lives until its workflow ends, even if it starts another workflow. */
@Dependent
public class NestedWorkflow extends Program {
    public record Job(Object next) {}

    public record Errand() {}

    public record Unheard() {}

    @Agent
    @WorkflowScoped
    public static class Outer {
        @Inject Event<Object> events;

        @Trigger
        public void start(Job job) {}

        @Action
        public void delegate(Job job) {
            events.fire(job.next());
        }

        @Outcome
        public void finish() {
            note("outcome");
        }

        @PreDestroy
        void close() {
            note("destroyed");
        }
    }

    @Agent
    @WorkflowScoped
    public static class Inner {
        @Trigger
        public void start(Errand errand) {
            note("inner");
        }
    }

    @Override
    void run() {
        control("an event that starts no workflow", new Job(new Unheard()), "outcome, destroyed");
        finding("an event that starts a workflow", new Job(new Errand()), "inner, outcome, destroyed");
    }
}
