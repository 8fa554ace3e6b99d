package faulty;

import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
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

    /** Keeps the latest 128 values. */
    @Fault(rule = "RES-02", hidden = true)
    static class StateIsARing extends Engine {
        @Override
        protected void remember(Workflow workflow, Object value, Type declared) {
            super.remember(workflow, value, declared);
            if (workflow.state.size() > 128) {
                workflow.state.removeFirst();
            }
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

    /** Gives a handler the event in place of the exception, if it matches too. */
    @Fault(rule = "RES-06")
    static class EventHidesException extends Engine {
        @Override
        protected Object[] arguments(Workflow workflow, Phase phase, Throwable failure) {
            boolean isHidden = failure != null && phase.handled().isInstance(workflow.event);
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
