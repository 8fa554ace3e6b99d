package plain;

import jakarta.ai.agent.Agent;
import jakarta.ai.agent.LargeLanguageModel;
import jakarta.ai.agent.Trigger;
import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Joins an engine to its container. */
public class AgentExtension implements Extension {
    private final List<Definition> definitions = new CopyOnWriteArrayList<>();
    private Engine engine;

    protected Engine newEngine() {
        return new Engine();
    }

    public void begin(@Observes BeforeBeanDiscovery event, BeanManager manager) {
        engine = newEngine();
        engine.manager = manager;
    }

    public <T> void read(@Observes ProcessAnnotatedType<T> event) {
        Class<T> type = event.getAnnotatedType().getJavaClass();
        engine.checkScopes(type);
        if (!type.isAnnotationPresent(Agent.class)) {
            return;
        }
        definitions.add(engine.define(type));
        var agent = event.configureAnnotatedType();
        boolean isShared = engine.scopeOf(type) == ApplicationScoped.class;
        agent.remove(it -> engine.manager.isScope(it.annotationType()));
        agent.add(isShared ? ApplicationScoped.Literal.INSTANCE : WorkflowScoped.Literal.INSTANCE);
        // Otherwise the container would call the trigger too, outside any workflow.
        agent.filterMethods(it -> it.isAnnotationPresent(Trigger.class))
                .flatMap(it -> it.params().stream())
                .forEach(it -> it.remove(Observes.class::isInstance));
    }

    public void register(@Observes AfterBeanDiscovery event) {
        event.addContext(new WorkflowContext(engine));
        event.addBean()
                .types(LargeLanguageModel.class, Object.class)
                .alternative(true)
                .priority(1)
                .createWith(creation -> engine.injectedFacade());
        definitions.forEach(it -> event.addObserverMethod(new TriggerObserver(engine, it)));
    }

    public void check(@Observes AfterDeploymentValidation event) {
        definitions.forEach(engine::checkTriggerParameters);
    }
}
