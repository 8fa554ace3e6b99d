package findings;

import jakarta.ai.agent.Agent;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;

/**
 * A trigger may take a CDI bean beside its event. This program has an archive of its own, since
 * a refusal stops the whole deployment. BeanInAction is its control.
 */
@Dependent
public class BeanInTrigger extends Program {
    public record Job() {}

    @ApplicationScoped
    public static class Ledger {
        public String name() {
            return "the ledger";
        }
    }

    @Agent
    @WorkflowScoped
    public static class Worker {
        @Trigger
        public void start(@Observes Job job, Ledger ledger) {
            note(ledger.name());
        }
    }

    @Override
    void run() {
        finding("a trigger takes a bean", new Job(), "the ledger");
    }
}
