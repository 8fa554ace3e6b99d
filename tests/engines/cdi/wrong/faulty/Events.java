package faulty;

import java.lang.reflect.Type;
import plain.Definition;
import plain.Engine;

final class Events {
    /** Starts no workflow for an instance of a subclass. */
    @Fault(rule = "EVT-01")
    static class IgnoresSubclasses extends Engine {
        @Override
        protected void run(Definition definition, Object event) throws Throwable {
            if (event.getClass() == observedType(definition)) {
                super.run(definition, event);
            }
        }
    }

    /** Observes the base of the event's class, and fails at an event that is not its own. */
    @Fault(rule = "EVT-02")
    static class ObservesTheBase extends Engine {
        @Override
        protected Type observedType(Definition definition) {
            Class<?> base = definition.event().getType().getSuperclass();
            return base == null || base == Object.class ? super.observedType(definition) : base;
        }
    }
}
