package faulty;

import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import plain.Engine;
import plain.Phase;
import plain.Phase.Kind;
import plain.Workflow;

final class Resolution {
    /** Gives the event to a later phase only by its exact class. */
    @Fault(rule = "RES-01")
    static class EventByExactClass extends Engine {
        @Override
        protected Optional<Object> fromEvent(Workflow workflow, Parameter parameter) {
            boolean isFirst = parameter.equals(workflow.definition.event());
            return super.fromEvent(workflow, parameter).filter(it -> isFirst || it.getClass() == parameter.getType());
        }
    }

    /** Keeps nothing of what a trigger returns. */
    @Fault(rule = "RES-02")
    static class DropsTriggersResult extends Engine {
        @Override
        protected void accept(Workflow workflow, Phase phase, Object value) {
            super.accept(workflow, phase, phase.kind() == Kind.TRIGGER ? null : value);
        }
    }

    /** Looks in the state before it looks at the event. */
    @Fault(rule = "RES-04")
    static class ResultHidesEvent extends Engine {
        @Override
        protected Object resolve(Workflow workflow, Parameter parameter) {
            return fromState(workflow, parameter).orElseGet(() -> super.resolve(workflow, parameter));
        }
    }

    /** Gives a handler a bean in place of the exception, if one matches. */
    @Fault(rule = "RES-06")
    static class BeanHidesException extends Engine {
        @Override
        protected Object[] arguments(Workflow workflow, Phase phase, Throwable failure) {
            boolean isHidden = failure != null && !beansFor(phase.method().getParameters()[0]).isEmpty();
            return super.arguments(workflow, phase, isHidden ? null : failure);
        }
    }

    /** Prefers a bean to a value in the state. */
    @Fault(rule = "RES-07")
    static class BeanHidesState extends Engine {
        @Override
        protected Optional<Object> fromState(Workflow workflow, Parameter parameter) {
            return beansFor(parameter).size() == 1 ? Optional.empty() : super.fromState(workflow, parameter);
        }
    }

    /** Gives null to a second parameter of one type. */
    @Fault(rule = "RES-08")
    static class ValueServesOnce extends Engine {
        @Override
        protected Object[] arguments(Workflow workflow, Phase phase, Throwable failure) {
            Object[] arguments = super.arguments(workflow, phase, failure);
            var types = List.of(phase.method().getParameterTypes());
            Arrays.setAll(arguments, place -> types.indexOf(types.get(place)) == place ? arguments[place] : null);
            return arguments;
        }
    }
}
