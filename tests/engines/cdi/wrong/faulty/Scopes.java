package faulty;

import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import plain.Definition;
import plain.Engine;
import plain.Phase;
import plain.Workflow;
import plain.Workflow.Produced;

final class Scopes {
    /** Makes an application-scoped agent anew for each workflow. */
    @Fault(rule = "SCO-02")
    static class EveryAgentIsPerWorkflow extends Engine {
        @Override
        protected Class<? extends Annotation> scopeOf(Class<?> agent) {
            return WorkflowScoped.class;
        }
    }

    /** Makes the workflow-scoped beans anew for each phase. */
    @Fault(rule = "SCO-03")
    static class BeanForEachPhase extends Engine {
        @Override
        protected void attempt(Workflow workflow, Phase phase) throws Throwable {
            workflow.instances.values().removeIf(it -> it.instance() != workflow.agent);
            super.attempt(workflow, phase);
        }
    }

    /** Keeps the state with the agent's class. */
    @Fault(rule = "SCO-04")
    static class StateStaysWithAgent extends Engine {
        private final Map<Definition, List<Produced>> states = new ConcurrentHashMap<>();

        @Override
        protected void begin(Workflow workflow) {
            workflow.state = states.computeIfAbsent(workflow.definition, it -> workflow.state);
            super.begin(workflow);
        }
    }

    /** Takes the workflow that began last for the current one, on every thread. */
    @Fault(rule = "SCO-05")
    static class OneCurrentWorkflow extends Engine {
        private volatile Workflow latest;

        @Override
        protected void begin(Workflow workflow) {
            latest = workflow;
            super.begin(workflow);
        }

        @Override
        protected Workflow current() {
            return super.current() == null ? null : latest;
        }
    }

    /** Calls an agent's `@PostConstruct` itself, though the container has done so. */
    @Fault(rule = "SCO-07")
    static class InitialisesAgain extends Engine {
        @Override
        protected <T> T contextualInstance(Bean<T> bean) {
            T instance = super.contextualInstance(bean);
            manager.getInjectionTargetFactory(manager.createAnnotatedType(typeOf(bean)))
                    .createInjectionTarget(bean)
                    .postConstruct(instance);
            return instance;
        }

        @SuppressWarnings("unchecked")
        private static <T> Class<T> typeOf(Bean<T> bean) {
            return (Class<T>) bean.getBeanClass();
        }
    }

    /** Destroys nothing after an unhandled failure. */
    @Fault(rule = "SCO-08")
    static class FailureSkipsDestruction extends Engine {
        @Override
        protected void recover(Workflow workflow, Phase failed, Exception failure) throws Throwable {
            if (chooseHandler(workflow, failure).isEmpty()) {
                workflow.instances.clear();
            }
            super.recover(workflow, failed, failure);
        }
    }
}
