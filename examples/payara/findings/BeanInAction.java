package findings;

import jakarta.ai.agent.Action;
import jakarta.ai.agent.Agent;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;

/** The control of BeanInTrigger: the same bean as the parameter of an action. */
@Dependent
public class BeanInAction extends Program {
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
        public void start(@Observes Job job) {}

        @Action
        public void work(Ledger ledger) {
            note(ledger.name());
        }
    }

    @Override
    void run() {
        control("an action takes a bean", new Job(), "the ledger");
    }
}
