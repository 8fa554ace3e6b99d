package findings;

import jakarta.ai.agent.Agent;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.ai.agent.Trigger;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;

/** The conversation of an application-scoped agent is kept apart for each workflow. */
@Dependent
public class SharedHistory extends Program {
    public record ByField(String text) {}

    public record ByParameter(String text) {}

    @Agent
    @ApplicationScoped
    public static class FieldDesk {
        @Inject LargeLanguageModel llm;

        @Trigger
        public void ask(ByField question) {
            note(llm.query(question.text()));
        }
    }

    @Agent
    @ApplicationScoped
    public static class ParameterDesk {
        @Trigger
        public void ask(ByParameter question, LargeLanguageModel llm) {
            note(llm.query(question.text()));
        }
    }

    @Override
    void run() {
        events.fire(new ByParameter("Ann's question"));
        control("second workflow, facade as a parameter", new ByParameter("Bob's question"), "Bob's question");
        events.fire(new ByField("Ann's question"));
        finding("second workflow, facade in a field", new ByField("Bob's question"), "Bob's question");
    }
}
