package findings;

import jakarta.ai.agent.Agent;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.json.bind.JsonbBuilder;
import java.util.List;

/** A placeholder is filled with the JSON-B form of its parameter, which quotes a string. */
@Dependent
public class BareString extends Program {
    public record Ask(Object parameter) {}

    @Agent
    @WorkflowScoped
    public static class Asker {
        @Trigger
        public void ask(Ask ask, LargeLanguageModel llm) {
            note(llm.query("Rate {}", ask.parameter()));
        }
    }

    @Override
    void run() {
        control("a string in a list", new Ask(List.of("tea")), "Rate [\"tea\"]");
        finding("a string", new Ask("tea"), "Rate " + JsonbBuilder.create().toJson("tea"));
    }
}
