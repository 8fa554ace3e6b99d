package faulty;

import jakarta.ai.agent.LLMException;
import java.util.Arrays;
import plain.Conversation;
import plain.Engine;

final class Replies {
    /** Keeps only the first item of an array. */
    @Fault(rule = "RPL-02")
    static class ReadsFirstItemOnly extends Engine {
        @Override
        protected Object convert(String json, Class<?> type) {
            Object value = super.convert(json, type);
            return value instanceof Object[] items && items.length > 1 ? Arrays.copyOf(items, 1) : value;
        }
    }

    /** Sends a typed prompt without its parameters. */
    @Fault(rule = "RPL-03")
    static class TypedQueryIsNotFilled extends Engine {
        @Override
        protected <T> T query(Conversation held, String prompt, Class<T> type, Object[] parameters) {
            boolean isTyped = type != String.class && prompt != null;
            return isTyped
                    ? super.query(held, prompt.replace("{}", "{ }"), type, new Object[0])
                    : super.query(held, prompt, type, parameters);
        }
    }

    /** Gives null for a reply that it can't read. */
    @Fault(rule = "RPL-04")
    static class UnreadableIsNull extends Engine {
        @Override
        protected <T> T read(String reply, Class<T> type) {
            try {
                return super.read(reply, type);
            } catch (LLMException unreadable) {
                return null;
            }
        }
    }

    /** Takes a null result type for text. */
    @Fault(rule = "RPL-06")
    static class NullTypeIsText extends Engine {
        @SuppressWarnings("unchecked")
        @Override
        protected <T> T query(Conversation held, String prompt, Class<T> type, Object[] parameters) {
            return super.query(held, prompt, type == null ? (Class<T>) String.class : type, parameters);
        }
    }
}
