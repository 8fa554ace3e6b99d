package faulty;

import jakarta.ai.agent.Decision;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import plain.Engine;
import plain.Phase;
import plain.Phase.Kind;

final class Deployment {
    /** Takes a method that is both a decision and an action for a decision. */
    @Fault(rule = "DEP-03")
    static class FirstAnnotationWins extends Engine {
        @Override
        protected Optional<Kind> kindOf(Class<?> type, Method method) {
            boolean isDecision = method.isAnnotationPresent(Decision.class);
            return isDecision ? Optional.of(Kind.DECISION) : super.kindOf(type, method);
        }
    }

    /** Accepts an order on some steps only. */
    @Fault(rule = "DEP-04")
    static class AcceptsPartialOrder extends Engine {
        @Override
        protected void checkOrders(Class<?> type, List<Phase> steps) {}
    }
}
