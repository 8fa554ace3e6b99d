package faulty;

import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import plain.Definition;
import plain.Engine;
import plain.Phase;
import plain.Phase.Kind;
import plain.Workflow;

final class Lifecycle {
    /** Runs an outcome that is declared first right after the trigger. */
    @Fault(rule = "FLOW-01")
    static class OutcomeWhereItStands extends Engine {
        @Override
        protected void begin(Workflow workflow) {
            super.begin(workflow);
            List<Method> declared = methodsOf(workflow.definition.type());
            Phase trigger = workflow.pending.poll();
            Phase last = workflow.pending.peekLast();
            if (last != null && last.kind() == Kind.OUTCOME
                    && declared.indexOf(last.method()) < declared.indexOf(workflow.pending.peek().method())) {
                workflow.pending.addFirst(workflow.pending.pollLast());
            }
            workflow.pending.addFirst(trigger);
        }
    }

    /** Runs every decision before the first action. */
    @Fault(rule = "FLOW-03")
    static class DecisionsFirst extends Engine {
        @Override
        protected List<Phase> ordered(List<Phase> steps) {
            return super.ordered(steps.stream().sorted(Comparator.comparing(Phase::kind)).toList());
        }
    }

    /** Compares orders as text, so that 10 comes before 9. */
    @Fault(rule = "FLOW-04")
    static class OrdersAsText extends Engine {
        @Override
        protected List<Phase> ordered(List<Phase> steps) {
            return steps.stream().sorted(Comparator.comparing(it -> orderOf(it).toString())).toList();
        }
    }

    /** Heeds a priority only where there is no order. */
    @Fault(rule = "FLOW-05")
    static class OrderBeatsPriority extends Engine {
        @Override
        protected Optional<Integer> orderOf(Phase step) {
            return ownOrderOf(step).or(() -> priorityOf(step));
        }
    }

    /** Sees no step of a base class. */
    @Fault(rule = "FLOW-07")
    static class IgnoresBases extends Engine {
        @Override
        protected Definition define(Class<?> type) {
            Definition whole = super.define(type);
            var own = whole.steps().stream().filter(it -> it.method().getDeclaringClass() == type).toList();
            return new Definition(type, whole.trigger(), whole.event(), own, whole.outcomes(), whole.handlers());
        }
    }

    /** Takes a method with no annotation for a handler if its first parameter is an exception. */
    @Fault(rule = "FLOW-09")
    static class FindsHandlersByShape extends Engine {
        @Override
        protected Optional<Kind> kindOf(Class<?> type, Method method) {
            boolean fits = method.getParameterCount() > 0 && Exception.class.isAssignableFrom(method.getParameterTypes()[0]);
            return super.kindOf(type, method).or(() -> Optional.of(Kind.HANDLER).filter(it -> fits));
        }
    }

    /** Calls the phases on an object that the container did not make. */
    @Fault(rule = "FLOW-10")
    static class BypassesInterceptors extends Engine {
        @Override
        protected Object receiver(Workflow workflow, Phase phase) {
            try {
                return workflow.definition.type().getConstructor().newInstance();
            } catch (ReflectiveOperationException error) {
                return super.receiver(workflow, phase);
            }
        }
    }
}
