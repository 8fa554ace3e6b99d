package faulty;

import jakarta.ai.agent.LargeLanguageModel;
import plain.Conversation;
import plain.Engine;
import plain.Facade;

final class Conversations {
    /** Gives each injected facade a history of its own, which lives as long as its holder. */
    @Fault(rule = "CONV-02")
    static class FieldFacadeKeepsHistory extends Engine {
        @Override
        protected LargeLanguageModel injectedFacade() {
            var conversation = new Conversation();
            return new Facade(this, () -> conversation);
        }
    }

    /** Has one history for all workflows, which it empties when one ends. */
    @Fault(rule = "CONV-03")
    static class OverlapsShareHistory extends Engine {
        private final Conversation shared = new Conversation();

        @Override
        protected <T> T query(Conversation held, String prompt, Class<T> type, Object[] parameters) {
            return super.query(held == null ? null : shared, prompt, type, parameters);
        }

        @Override
        protected void end(Conversation conversation) {
            synchronized (shared) {
                shared.messages.clear();
            }
        }
    }

    /** Leaves the history with a facade that is kept. */
    @Fault(rule = "CONV-06")
    static class HistoryOutlivesWorkflow extends Engine {
        @Override
        protected void end(Conversation conversation) {}
    }
}
