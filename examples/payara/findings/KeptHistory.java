package findings;

import jakarta.ai.agent.Agent;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;

/** A conversation ends with its workflow, so a facade that outlives it has no history to send. */
@Dependent
public class KeptHistory extends Program {
    public record Chat(String text) {}

    public record Later() {}

    static LargeLanguageModel kept;

    @Agent
    @WorkflowScoped
    public static class Talker {
        @Trigger
        public void ask(Chat chat, LargeLanguageModel llm) {
            kept = llm;
            note(llm.query(chat.text()));
        }
    }

    // A plain observer, outside any workflow. An engine that refused this query would be right too.
    void ask(@Observes Later later) {
        note(kept.query("later"));
    }

    @Override
    void run() {
        control("inside the workflow", new Chat("Ann's question"), "Ann's question");
        finding("after the workflow has ended", new Later(), "later");
    }
}
