package findings;

import jakarta.ai.agent.Action;
import jakarta.ai.agent.Agent;
import jakarta.ai.agent.HandleException;
import jakarta.ai.agent.Outcome;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;

/** When a handler returns normally, the workflow goes on with its next step. */
@Dependent
public class StepsAfterHandler extends Program {
    public record Job(boolean fails) {}

    @Agent
    @WorkflowScoped
    public static class Worker {
        @Trigger
        public void start(Job job) {}

        @Action(order = 1)
        public void first(Job job) {
            note("first");
            if (job.fails()) {
                throw new IllegalStateException();
            }
        }

        @Action(order = 2)
        public void second() {
            note("second");
        }

        @Outcome
        public void finish() {
            note("outcome");
        }

        @HandleException
        public void recover(IllegalStateException failure) {
            note("handler");
        }
    }

    @Override
    void run() {
        control("no action fails", new Job(false), "first, second, outcome");
        finding("the first action fails", new Job(true), "first, handler, second, outcome");
    }
}
