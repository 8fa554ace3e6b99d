package example;

import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.LangChain4jException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.input.PromptTemplate;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.service.output.ServiceOutputParser;
import jakarta.ai.agent.LLMException;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.HashMap;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** It only translates calls: how a value is written and a reply is read is left to LangChain4j. */
@ApplicationScoped
public class LangChain4jFacade implements LargeLanguageModel {
    private final ServiceOutputParser parser = new ServiceOutputParser();
    private final ChatModel model = OpenAiChatModel.builder()
            .baseUrl(Objects.requireNonNull(System.getProperty("example.model.url")))
            .modelName("any")
            .build();

    public String query(String prompt) {
        return query(prompt, String.class, new Object[0]);
    }

    public <T> T query(String prompt, Class<T> resultType) {
        return query(prompt, resultType, new Object[0]);
    }

    public String query(String prompt, Object... parameters) {
        return query(prompt, String.class, parameters);
    }

    public <T> T query(String prompt, Class<T> resultType, Object... parameters) {
        // LangChain4j's variables have names, so the tokens are numbered.
        var numbers = new AtomicInteger();
        String template = prompt == null ? null
                : Pattern.compile("\\{}").matcher(prompt).replaceAll(it -> "{{p" + numbers.getAndIncrement() + "}}");
        var values = new HashMap<String, Object>();
        for (Object parameter : parameters) {
            values.put("p" + values.size(), parameter);
        }
        String text = PromptTemplate.from(template).apply(values).text();
        try {
            var question = UserMessage.from(text + parser.outputFormatInstructions(resultType));
            return resultType.cast(parser.parse(model.chat(question), resultType));
        } catch (LangChain4jException error) {
            throw new LLMException(error);
        }
    }

    public <T> T unwrap(Class<T> type) {
        if (!type.isInstance(model)) {
            throw new IllegalArgumentException("The model is no " + type.getName());
        }
        return type.cast(model);
    }
}
