package plain;

import jakarta.ai.agent.LargeLanguageModel;
import java.util.function.Supplier;

/** Its supplier gives null outside a workflow. */
public record Facade(Conversations engine, Supplier<Conversation> conversation)
        implements LargeLanguageModel {
    @Override
    public String query(String prompt) {
        return query(prompt, String.class, new Object[0]);
    }

    @Override
    public <T> T query(String prompt, Class<T> resultType) {
        return query(prompt, resultType, new Object[0]);
    }

    @Override
    public String query(String prompt, Object... parameters) {
        return query(prompt, String.class, parameters);
    }

    @Override
    public <T> T query(String prompt, Class<T> resultType, Object... parameters) {
        return engine.query(conversation.get(), prompt, resultType, parameters);
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return engine.unwrap(type);
    }
}
