package findings;

import jakarta.ai.agent.Action;
import jakarta.ai.agent.Agent;
import jakarta.ai.agent.Outcome;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;

/** A parameter of the event's type gets the event, before any result of that type. */
@Dependent
public class ResultHidesEvent extends Program {
    public record Order(String name, boolean copied) {}

    @Agent
    @WorkflowScoped
    public static class Clerk {
        @Trigger
        public void start(Order order) {}

        @Action
        public Object file(Order order) {
            return order.copied() ? new Order("the result", false) : "a receipt";
        }

        @Outcome
        public void finish(Order order) {
            note(order.name());
        }
    }

    @Override
    void run() {
        control("a result of another type", new Order("the event", false), "the event");
        finding("a result of the event's type", new Order("the event", true), "the event");
    }
}
