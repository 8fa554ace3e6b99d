package plain;

import jakarta.ai.agent.Result;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.Optional;
import plain.Phase.Kind;
import plain.Workflow.Produced;

/**
 * Running a workflow. Each base class holds one more part of the rules, in small methods, so that a
 * faulty engine is a subclass that overrides one of them.
 */
public class Engine extends Validation {
    protected void run(Definition definition, Object event) throws Throwable {
        Workflow outer = current();
        Workflow workflow = newWorkflow(definition, event);
        makeCurrent(workflow);
        try {
            begin(workflow);
            while (!workflow.pending.isEmpty()) {
                attempt(workflow, workflow.pending.poll());
            }
        } finally {
            try {
                destroyInstances(workflow);
            } finally {
                end(workflow.conversation);
                makeCurrent(outer);
            }
        }
    }

    protected Workflow newWorkflow(Definition definition, Object event) {
        return new Workflow(definition, event);
    }

    protected void begin(Workflow workflow) {
        workflow.agent = contextualInstance(beanOf(workflow.definition));
        workflow.pending.add(workflow.definition.trigger());
        workflow.pending.addAll(workflow.definition.steps());
        workflow.pending.addAll(workflow.definition.outcomes());
    }

    protected Bean<?> beanOf(Definition definition) {
        return manager.getBeans(definition.type()).stream()
                .filter(it -> it.getBeanClass() == definition.type())
                .findFirst()
                .orElseThrow();
    }

    protected <T> T contextualInstance(Bean<T> bean) {
        return manager.getContext(bean.getScope()).get(bean, manager.createCreationalContext(bean));
    }

    protected void attempt(Workflow workflow, Phase phase) throws Throwable {
        boolean hasBegun = false;
        try {
            Object[] arguments = arguments(workflow, phase, null);
            validate(workflow, phase, arguments);
            hasBegun = true;
            accept(workflow, phase, invoke(workflow, phase, arguments));
        } catch (Exception failure) {
            recover(workflow, phase, failure);
            if (!hasBegun && isGate(phase)) {
                stop(workflow);
            }
        }
    }

    /** One whose body never ran has let nothing through. */
    protected boolean isGate(Phase phase) {
        return phase.kind() == Kind.TRIGGER || phase.kind() == Kind.DECISION;
    }

    protected Object invoke(Workflow workflow, Phase phase, Object[] arguments) throws Throwable {
        try {
            return phase.method().invoke(receiver(workflow, phase), arguments);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    /** The proxy, so that a nested workflow is intercepted too. It can't pass a private call on. */
    protected Object receiver(Workflow workflow, Phase phase) {
        if (Modifier.isPrivate(phase.method().getModifiers())) {
            return workflow.agent;
        }
        Bean<?> bean = beanOf(workflow.definition);
        return manager.getReference(bean, bean.getBeanClass(), manager.createCreationalContext(bean));
    }

    protected void accept(Workflow workflow, Phase phase, Object value) {
        Type declared = phase.method().getGenericReturnType();
        if (phase.kind() != Kind.DECISION) {
            remember(workflow, value instanceof Result ? null : value, declared);
        } else if (!proceeds(value)) {
            stop(workflow);
        } else if (value instanceof Result result) {
            rememberDetails(workflow, result);
        } else if (!(value instanceof Boolean)) {
            remember(workflow, value, declared);
        }
    }

    protected boolean proceeds(Object verdict) {
        return verdict instanceof Result result ? result.success() : verdict != null && !Boolean.FALSE.equals(verdict);
    }

    protected void rememberDetails(Workflow workflow, Result result) {
        remember(workflow, result.details(), Object.class);
    }

    protected void remember(Workflow workflow, Object value, Type declared) {
        if (value != null) {
            workflow.state.add(new Produced(value, declared));
        }
    }

    protected void stop(Workflow workflow) {
        workflow.pending.clear();
    }

    protected void recover(Workflow workflow, Phase failed, Exception failure) throws Throwable {
        Phase handler = chooseHandler(workflow, failure).orElseThrow(() -> failure);
        Object[] arguments = arguments(workflow, handler, failure);
        validate(workflow, handler, arguments);
        invoke(workflow, handler, arguments);
    }

    protected Optional<Phase> chooseHandler(Workflow workflow, Exception failure) {
        return workflow.definition.handlers().stream()
                .filter(it -> it.handled().isInstance(failure))
                .max(Comparator.comparingInt(it -> depthOf(it.handled())));
    }

    private static int depthOf(Class<?> type) {
        return type == null ? 0 : 1 + depthOf(type.getSuperclass());
    }

    protected Type observedType(Definition definition) {
        Type type = definition.event().getParameterizedType();
        return type instanceof Class<?> plain ? Members.boxed(plain) : type;
    }
}
