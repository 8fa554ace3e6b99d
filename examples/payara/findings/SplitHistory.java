package findings;

import jakarta.ai.agent.Action;
import jakarta.ai.agent.Agent;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;

/** A workflow has one conversation, however its facade was injected. */
@Dependent
public class SplitHistory extends Program {
    public record Chat(boolean byField) {}

    @Agent
    @WorkflowScoped
    public static class Talker {
        @Inject LargeLanguageModel field;

        @Trigger
        public void open(Chat chat, LargeLanguageModel parameter) {
            parameter.query("first");
        }

        @Action
        public void follow(Chat chat, LargeLanguageModel parameter) {
            note((chat.byField() ? field : parameter).query("second"));
        }
    }

    @Override
    void run() {
        control("a parameter, then a parameter", new Chat(false), "first + second");
        finding("a parameter, then a field", new Chat(true), "first + second");
    }
}
