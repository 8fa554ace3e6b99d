package plain;

import jakarta.ai.agent.WorkflowScoped;
import jakarta.enterprise.context.spi.Context;
import jakarta.enterprise.context.spi.Contextual;
import jakarta.enterprise.context.spi.CreationalContext;
import java.lang.annotation.Annotation;

record WorkflowContext(Engine engine) implements Context {
    @Override
    public Class<? extends Annotation> getScope() {
        return WorkflowScoped.class;
    }

    @Override
    public <T> T get(Contextual<T> bean, CreationalContext<T> creation) {
        return engine.instance(engine.current(), bean, creation);
    }

    @Override
    public <T> T get(Contextual<T> bean) {
        return get(bean, null);
    }

    @Override
    public boolean isActive() {
        return engine.current() != null;
    }
}
