package faulty;

import java.util.List;
import plain.Engine;
import plain.Phase;

final class Deployment {
    /** Takes the first of several triggers. */
    @Fault(rule = "DEP-01")
    static class TakesFirstTrigger extends Engine {
        @Override
        protected void checkTriggers(Class<?> type, List<Phase> triggers) {
            super.checkTriggers(type, triggers.stream().limit(1).toList());
        }
    }

    /** Accepts several outcomes. */
    @Fault(rule = "DEP-02")
    static class RunsEveryOutcome extends Engine {
        @Override
        protected void checkOutcomes(Class<?> type, List<Phase> outcomes) {}
    }

    /** Accepts an order on some steps only. */
    @Fault(rule = "DEP-04")
    static class AcceptsPartialOrder extends Engine {
        @Override
        protected void checkOrders(Class<?> type, List<Phase> steps) {}
    }

    /** Takes an agent with both scopes for application-scoped. */
    @Fault(rule = "DEP-08")
    static class AcceptsBothScopes extends Engine {
        @Override
        protected void checkScopes(Class<?> type) {}
    }
}
