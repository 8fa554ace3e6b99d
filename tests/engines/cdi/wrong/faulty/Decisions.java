package faulty;

import jakarta.ai.agent.Result;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import plain.Engine;
import plain.Phase;
import plain.Phase.Kind;
import plain.Workflow;

final class Decisions {
    /** Treats consecutive decisions as alternatives. */
    @Fault(rule = "DEC-01")
    static class TrueSkipsNextDecision extends Engine {
        @Override
        protected void accept(Workflow workflow, Phase phase, Object value) {
            super.accept(workflow, phase, value);
            Phase next = workflow.pending.peek();
            if (Boolean.TRUE.equals(value) && next != null && next.kind() == Kind.DECISION) {
                workflow.pending.poll();
            }
        }
    }

    /** Takes a boxed false for an object like any other. */
    @Fault(rule = "DEC-02")
    static class FalseIsAnObject extends Engine {
        @Override
        protected boolean proceeds(Object verdict) {
            return verdict instanceof Boolean || super.proceeds(verdict);
        }
    }

    /** Stops at a successful result that has no details. */
    @Fault(rule = "DEC-03")
    static class SuccessNeedsDetails extends Engine {
        @Override
        protected boolean proceeds(Object verdict) {
            return super.proceeds(verdict instanceof Result it && it.details() == null ? null : verdict);
        }
    }

    /** Goes on after a failed result that has details. */
    @Fault(rule = "DEC-04")
    static class DetailsProceed extends Engine {
        @Override
        protected boolean proceeds(Object verdict) {
            return verdict instanceof Result it && it.details() != null || super.proceeds(verdict);
        }
    }

    /** Keeps nothing of a result's details. */
    @Fault(rule = "DEC-05")
    static class DropsDetails extends Engine {
        @Override
        protected void rememberDetails(Workflow workflow, Result result) {}
    }

    /** Drops details that are equal to the event, as if it had them already. */
    @Fault(rule = "DEC-05", hidden = true)
    static class DropsEqualDetails extends Engine {
        @Override
        protected void rememberDetails(Workflow workflow, Result result) {
            if (result.details() != null && !result.details().equals(workflow.event)) {
                super.rememberDetails(workflow, result);
            }
        }
    }

    /** Goes on after a decision's object, but does not keep it. */
    @Fault(rule = "DEC-06")
    static class DropsVerdict extends Engine {
        @Override
        protected void accept(Workflow workflow, Phase phase, Object value) {
            boolean isObject = phase.kind() == Kind.DECISION && proceeds(value) && !(value instanceof Result);
            super.accept(workflow, phase, isObject ? Boolean.TRUE : value);
        }
    }

    /** Goes on after null. */
    @Fault(rule = "DEC-07")
    static class NullProceeds extends Engine {
        @Override
        protected boolean proceeds(Object verdict) {
            return verdict == null || super.proceeds(verdict);
        }
    }

    /** Heeds no stop for an event object that it has stopped before. */
    @Fault(rule = "DEC-07", hidden = true)
    static class StopsAnEventOnce extends Engine {
        private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

        @Override
        protected void stop(Workflow workflow) {
            if (seen.add(workflow.event)) {
                super.stop(workflow);
            }
        }
    }

    /** Runs the outcome after a stop. */
    @Fault(rule = "DEC-09")
    static class StopRunsOutcome extends Engine {
        @Override
        protected void stop(Workflow workflow) {
            workflow.pending.removeIf(it -> it.kind() != Kind.OUTCOME);
        }
    }

    /** Stops when an action returns false. */
    @Fault(rule = "DEC-10")
    static class ActionCanStop extends Engine {
        @Override
        protected void accept(Workflow workflow, Phase phase, Object value) {
            super.accept(workflow, phase, value);
            if (Boolean.FALSE.equals(value)) {
                stop(workflow);
            }
        }
    }
}
