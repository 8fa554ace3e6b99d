package plain;

import jakarta.ai.agent.LargeLanguageModel;
import jakarta.enterprise.context.spi.Contextual;
import jakarta.enterprise.context.spi.CreationalContext;
import java.util.List;
import plain.Workflow.Made;

/** The current workflow, and the instances that live as long as it does. */
public abstract class Scopes extends Definitions {
    private final ThreadLocal<Workflow> current = new ThreadLocal<>();

    /** Null outside a workflow. */
    protected Workflow current() {
        return current.get();
    }

    protected void makeCurrent(Workflow workflow) {
        current.set(workflow);
    }

    /** Null if there is none and no `creation` to make one with. */
    @SuppressWarnings("unchecked")
    protected <T> T instance(Workflow workflow, Contextual<T> bean, CreationalContext<T> creation) {
        if (creation != null && !workflow.instances.containsKey(bean)) {
            workflow.instances.put(bean, new Made<>(bean, bean.create(creation), creation));
        }
        Made<?> made = workflow.instances.get(bean);
        return made == null ? null : (T) made.instance();
    }

    protected void destroyInstances(Workflow workflow) {
        List.copyOf(workflow.instances.values()).reversed().forEach(Made::destroy);
        workflow.creations.forEach(CreationalContext::release);
    }

    /** It keeps its workflow on any thread. */
    protected LargeLanguageModel facadeOf(Workflow workflow) {
        Conversation conversation = workflow.conversation;
        return new Facade(this, () -> conversation);
    }

    /** Its holder may outlive a workflow, so it looks for the current one at each query. */
    protected LargeLanguageModel injectedFacade() {
        return new Facade(this, () -> current() == null ? null : current().conversation);
    }
}
