package plain;

import jakarta.ai.agent.LargeLanguageModel;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.AmbiguousResolutionException;
import jakarta.enterprise.inject.UnsatisfiedResolutionException;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.annotation.Annotation;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import plain.Workflow.Produced;

/** Finding a phase's arguments. */
public abstract class Resolution extends Scopes {
    protected BeanManager manager;

    /** `failure` is null unless the phase is a handler. */
    protected Object[] arguments(Workflow workflow, Phase phase, Throwable failure) {
        Parameter[] parameters = phase.method().getParameters();
        var arguments = new Object[parameters.length];
        for (int place = 0; place < arguments.length; place++) {
            arguments[place] = place == 0 && failure != null ? failure : resolve(workflow, parameters[place]);
        }
        return arguments;
    }

    protected Object resolve(Workflow workflow, Parameter parameter) {
        return fromEvent(workflow, parameter)
                .or(() -> fromState(workflow, parameter))
                .orElseGet(() -> provided(workflow, parameter));
    }

    protected Optional<Object> fromEvent(Workflow workflow, Parameter parameter) {
        return Optional.of(workflow.event).filter(it -> matches(it, parameter));
    }

    protected Optional<Object> fromState(Workflow workflow, Parameter parameter) {
        return workflow.state.reversed().stream()
                .filter(it -> matches(it.value(), parameter) && !hasOtherItems(it, parameter))
                .map(Produced::value)
                .findFirst();
    }

    protected boolean matches(Object value, Parameter parameter) {
        return Members.boxed(parameter.getType()).isInstance(value);
    }

    private static boolean hasOtherItems(Produced produced, Parameter parameter) {
        Class<?> held = itemOf(produced.declared());
        Class<?> wanted = itemOf(parameter.getParameterizedType());
        return !wanted.isAssignableFrom(held) && !held.isAssignableFrom(wanted);
    }

    private static Class<?> itemOf(Type type) {
        return type instanceof ParameterizedType it ? Members.raw(it.getActualTypeArguments()[0]) : Object.class;
    }

    protected Object provided(Workflow workflow, Parameter parameter) {
        if (parameter.getType() == LargeLanguageModel.class) {
            return facadeOf(workflow);
        }
        if (parameter.getType() == Event.class) {
            return manager.getEvent().select(qualifiersOf(parameter));
        }
        Bean<?> bean = choose(beansFor(parameter), parameter);
        var creation = manager.createCreationalContext(bean);
        workflow.creations.add(creation);
        return manager.getReference(bean, parameter.getParameterizedType(), creation);
    }

    protected List<Bean<?>> beansFor(Parameter parameter) {
        return List.copyOf(manager.getBeans(parameter.getParameterizedType(), qualifiersOf(parameter)));
    }

    private Bean<?> choose(List<Bean<?>> beans, Parameter parameter) {
        List<Bean<?>> exact = beans.stream().filter(it -> isExactly(it, parameter.getType())).toList();
        List<Bean<?>> best = exact.isEmpty() ? beans : exact;
        if (best.isEmpty()) {
            throw new UnsatisfiedResolutionException("Nothing matches " + parameter + ".");
        }
        if (best.size() > 1) {
            throw new AmbiguousResolutionException("Several beans match " + parameter + ".");
        }
        return best.get(0);
    }

    /** By its types, since the class of a producer's bean is that of the producer's holder. */
    private static boolean isExactly(Bean<?> bean, Class<?> type) {
        return bean.getTypes().stream().allMatch(it -> Members.raw(it).isAssignableFrom(type));
    }

    protected Annotation[] qualifiersOf(Parameter parameter) {
        return Arrays.stream(parameter.getAnnotations())
                .filter(it -> manager.isQualifier(it.annotationType()))
                .toArray(Annotation[]::new);
    }

    /** A trigger has no state to draw on, so what is no bean could only be a second event. */
    protected void checkTriggerParameters(Definition definition) {
        for (Parameter it : definition.trigger().method().getParameters()) {
            boolean hasSource = it.equals(definition.event()) || isProvided(it) || !beansFor(it).isEmpty();
            refuseIf(!hasSource, definition.type(), definition.trigger().method().getName() + " takes two events");
        }
    }
}
