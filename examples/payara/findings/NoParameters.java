package findings;

import jakarta.ai.agent.Agent;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;

/** The varargs query refuses a prompt whose placeholders outnumber its parameters. */
@Dependent
public class NoParameters extends Program {
    public record Ask(String prompt, Object[] parameters) {}

    @Agent
    @WorkflowScoped
    public static class Asker {
        @Trigger
        public void ask(Ask ask, LargeLanguageModel llm) {
            note("sent " + llm.query(ask.prompt(), ask.parameters()));
        }
    }

    @Override
    void run() {
        String refused = "threw IllegalArgumentException";
        control("two placeholders, one parameter", new Ask("Add {} to {}", new Object[] {1}), refused);
        finding("one placeholder, an empty array", new Ask("Rate {}", new Object[0]), refused);
    }
}
