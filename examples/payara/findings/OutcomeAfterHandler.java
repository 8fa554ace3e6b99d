package findings;

import jakarta.ai.agent.Action;
import jakarta.ai.agent.Agent;
import jakarta.ai.agent.HandleException;
import jakarta.ai.agent.Outcome;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;

/** An outcome's exception goes to its handler, whatever was handled before it. */
@Dependent
public class OutcomeAfterHandler extends Program {
    public record Job(boolean actionFails) {}

    @Agent
    @WorkflowScoped
    public static class Worker {
        @Trigger
        public void start(Job job) {}

        @Action
        public void work(Job job) {
            if (job.actionFails()) {
                throw new IllegalStateException("action");
            }
        }

        @Outcome
        public void finish() {
            throw new IllegalStateException("outcome");
        }

        @HandleException
        public void recover(IllegalStateException failure) {
            note("handled " + failure.getMessage());
        }
    }

    @Override
    void run() {
        control("only the outcome fails", new Job(false), "handled outcome");
        finding("an action fails, then the outcome", new Job(true), "handled action, handled outcome");
    }
}
