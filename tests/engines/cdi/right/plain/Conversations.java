package plain;

import java.util.ArrayList;
import java.util.List;
import plain.Conversation.Message;

/** Making a query, with the history of its workflow. */
public abstract class Conversations extends Replies {
    private final Model model = new Model(System.getProperty("plain.model"));

    protected <T> T query(Conversation held, String prompt, Class<T> type, Object[] parameters) {
        if (type == null) {
            throw new IllegalArgumentException("The result type is null.");
        }
        var question = new Message("user", fill(prompt, parameters));
        Conversation conversation = held == null ? new Conversation() : held;
        synchronized (conversation) {
            var request = new ArrayList<>(history(conversation));
            request.add(question);
            String reply = model.complete(request);
            T result = read(reply, type);
            if (!conversation.hasEnded) {
                conversation.messages.addAll(List.of(question, new Message("assistant", reply)));
            }
            return result;
        }
    }

    protected List<Message> history(Conversation conversation) {
        return conversation.messages;
    }

    protected void end(Conversation conversation) {
        synchronized (conversation) {
            conversation.hasEnded = true;
            conversation.messages.clear();
        }
    }

    protected <T> T unwrap(Class<T> type) {
        if (type == null || !type.isInstance(model)) {
            throw new IllegalArgumentException("The model is no " + type + ".");
        }
        return type.cast(model);
    }
}
