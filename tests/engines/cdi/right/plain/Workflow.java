package plain;

import jakarta.enterprise.context.spi.Contextual;
import jakarta.enterprise.context.spi.CreationalContext;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** All that one run of one agent holds. */
public final class Workflow {
    public record Produced(Object value, Type declared) {}

    public record Made<T>(Contextual<T> bean, T instance, CreationalContext<T> creation) {
        public void destroy() {
            bean.destroy(instance, creation);
        }
    }

    public final Definition definition;
    public final Deque<Phase> pending = new ArrayDeque<>();
    public final Conversation conversation = new Conversation();
    public final Map<Contextual<?>, Made<?>> instances = new LinkedHashMap<>();
    /** Of the dependent beans that phases were given. */
    public final List<CreationalContext<?>> creations = new ArrayList<>();
    public List<Produced> state = new ArrayList<>();
    public Object event;
    public Object agent;

    public Workflow(Definition definition, Object event) {
        this.definition = definition;
        this.event = event;
    }
}
