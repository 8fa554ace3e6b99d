package findings;

import jakarta.ai.agent.Agent;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;

/** A private phase runs on the agent itself, and so sees its injected fields. */
@Dependent
public class PrivatePhase extends Program {
    public record Open() {}

    public record Closed() {}

    @Agent
    @WorkflowScoped
    public static class PublicWorker {
        @Inject LargeLanguageModel llm;

        @Trigger
        public void start(Open event) {
            note(llm == null ? "null" : "injected");
        }
    }

    @Agent
    @WorkflowScoped
    public static class PrivateWorker {
        @Inject LargeLanguageModel llm;

        @Trigger
        private void start(Closed event) {
            note(llm == null ? "null" : "injected");
        }
    }

    @Override
    void run() {
        control("a field in a public phase", new Open(), "injected");
        finding("a field in a private phase", new Closed(), "injected");
    }
}
