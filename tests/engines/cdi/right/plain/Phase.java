package plain;

import jakarta.ai.agent.Action;
import jakarta.ai.agent.Decision;
import jakarta.ai.agent.HandleException;
import jakarta.ai.agent.Outcome;
import jakarta.ai.agent.Trigger;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;

public record Phase(Kind kind, Method method) {
    public enum Kind {
        TRIGGER(Trigger.class),
        DECISION(Decision.class),
        ACTION(Action.class),
        OUTCOME(Outcome.class),
        HANDLER(HandleException.class);

        final Class<? extends Annotation> annotation;

        Kind(Class<? extends Annotation> annotation) {
            this.annotation = annotation;
        }
    }

    /** The class that a handler handles. */
    public Class<?> handled() {
        return method.getParameterTypes()[0];
    }
}
