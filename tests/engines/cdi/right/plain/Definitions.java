package plain;

import jakarta.ai.agent.Action;
import jakarta.ai.agent.Decision;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.DefinitionException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import plain.Phase.Kind;

/** Reading an agent's class, and refusing a wrong one. */
public abstract class Definitions extends Conversations {
    protected Definition define(Class<?> type) {
        var phases = new ArrayList<Phase>();
        for (Method method : methodsOf(type)) {
            kindOf(type, method).ifPresent(kind -> phases.add(new Phase(kind, method)));
            checkObserver(type, method);
            method.setAccessible(true);
        }
        List<Phase> triggers = only(phases, Kind.TRIGGER);
        List<Phase> outcomes = only(phases, Kind.OUTCOME);
        List<Phase> handlers = only(phases, Kind.HANDLER);
        List<Phase> steps = only(phases, Kind.DECISION, Kind.ACTION);
        checkTriggers(type, triggers);
        checkOutcomes(type, outcomes);
        checkHandlers(type, handlers);
        checkOrders(type, steps);
        phases.forEach(it -> checkReturn(type, it));
        Phase trigger = triggers.get(0);
        return new Definition(type, trigger, eventOf(type, trigger), ordered(steps), outcomes, handlers);
    }

    private static List<Phase> only(List<Phase> phases, Kind... kinds) {
        return phases.stream().filter(it -> List.of(kinds).contains(it.kind())).toList();
    }

    /** Those of the bases come first, and an override of a phase takes that phase's place. */
    protected List<Method> methodsOf(Class<?> type) {
        Map<Object, Method> methods = new LinkedHashMap<>();
        if (type.getSuperclass() != Object.class) {
            methodsOf(type.getSuperclass()).forEach(it -> methods.put(signatureOf(it), it));
        }
        for (Method method : declaredMethods(type)) {
            methods.computeIfPresent(signatureOf(method), (key, it) -> isStep(it) ? it : null);
            methods.put(signatureOf(method), method);
        }
        return List.copyOf(methods.values());
    }

    protected List<Method> declaredMethods(Class<?> type) {
        return ClassFiles.methodsInOrder(type);
    }

    private static Object signatureOf(Method method) {
        boolean isPrivate = Modifier.isPrivate(method.getModifiers());
        return isPrivate ? method : List.of(method.getName(), List.of(method.getParameterTypes()));
    }

    private static boolean isStep(Method method) {
        return method.isAnnotationPresent(Decision.class) || method.isAnnotationPresent(Action.class);
    }

    protected Optional<Kind> kindOf(Class<?> type, Method method) {
        var kinds = Arrays.stream(Kind.values()).filter(it -> method.isAnnotationPresent(it.annotation)).toList();
        refuseIf(kinds.size() > 1, type, method.getName() + " is of two kinds");
        return kinds.stream().findFirst();
    }

    protected List<Phase> ordered(List<Phase> steps) {
        return steps.stream().sorted(Comparator.comparingInt(it -> orderOf(it).orElse(0))).toList();
    }

    protected Optional<Integer> orderOf(Phase step) {
        return priorityOf(step).or(() -> ownOrderOf(step));
    }

    protected Optional<Integer> priorityOf(Phase step) {
        return Optional.ofNullable(step.method().getAnnotation(Priority.class)).map(Priority::value);
    }

    protected Optional<Integer> ownOrderOf(Phase step) {
        int order = step.kind() == Kind.DECISION
                ? step.method().getAnnotation(Decision.class).order()
                : step.method().getAnnotation(Action.class).order();
        return order == 0 ? Optional.empty() : Optional.of(order);
    }

    protected Class<? extends Annotation> scopeOf(Class<?> agent) {
        boolean isShared = agent.getDeclaredAnnotation(ApplicationScoped.class) != null;
        return isShared ? ApplicationScoped.class : WorkflowScoped.class;
    }

    private static Optional<Parameter> observedBy(Method method) {
        return Arrays.stream(method.getParameters()).filter(it -> it.isAnnotationPresent(Observes.class)).findFirst();
    }

    private Parameter eventOf(Class<?> type, Phase trigger) {
        Method method = trigger.method();
        refuseIf(method.getParameterCount() == 0, type, method.getName() + " takes no event");
        Parameter event = observedBy(method).orElse(method.getParameters()[0]);
        refuseIf(isProvided(event), type, method.getName() + " takes no event first");
        return event;
    }

    /** Whether the engine gives it with no bean of the application's. */
    protected static boolean isProvided(Parameter parameter) {
        return parameter.getType() == LargeLanguageModel.class || parameter.getType() == Event.class;
    }

    protected void checkScopes(Class<?> type) {
        boolean hasBoth = type.getDeclaredAnnotation(ApplicationScoped.class) != null
                && type.getDeclaredAnnotation(WorkflowScoped.class) != null;
        refuseIf(hasBoth, type, "it has two scopes");
    }

    protected void checkTriggers(Class<?> type, List<Phase> triggers) {
        refuseIf(triggers.size() != 1, type, "it needs one trigger, and has " + namesOf(triggers));
    }

    protected void checkOutcomes(Class<?> type, List<Phase> outcomes) {
        refuseIf(outcomes.size() > 1, type, "it has the outcomes " + namesOf(outcomes));
    }

    protected void checkOrders(Class<?> type, List<Phase> steps) {
        List<Phase> without = steps.stream().filter(it -> orderOf(it).isEmpty()).toList();
        refuseIf(!without.isEmpty() && without.size() < steps.size(), type, namesOf(without) + " have no order");
    }

    private void checkHandlers(Class<?> type, List<Phase> handlers) {
        var handled = new HashSet<Class<?>>();
        for (Phase handler : handlers) {
            String name = handler.method().getName();
            boolean takesOne = handler.method().getParameterCount() > 0
                    && Throwable.class.isAssignableFrom(handler.handled());
            refuseIf(!takesOne, type, name + " takes no exception first");
            refuseIf(!handled.add(handler.handled()), type, name + " handles what another does");
        }
    }

    private void checkReturn(Class<?> type, Phase phase) {
        boolean isVoid = phase.method().getReturnType() == void.class;
        boolean isWrong = switch (phase.kind()) {
            case OUTCOME, HANDLER -> !isVoid;
            case DECISION -> isVoid;
            case TRIGGER, ACTION -> false;
        };
        refuseIf(isWrong, type, phase.method().getName() + " has the wrong return type");
    }

    protected void checkObserver(Class<?> type, Method method) {
        boolean observes = observedBy(method).isPresent() && !method.isAnnotationPresent(Kind.TRIGGER.annotation);
        refuseIf(observes && scopeOf(type) == WorkflowScoped.class, type, method.getName() + " observes");
    }

    private static List<String> namesOf(List<Phase> phases) {
        return phases.stream().map(it -> it.method().getName()).toList();
    }

    protected static void refuseIf(boolean isWrong, Class<?> type, String reason) {
        if (isWrong) {
            throw new DefinitionException(type.getName() + " is refused: " + reason + ".");
        }
    }
}
