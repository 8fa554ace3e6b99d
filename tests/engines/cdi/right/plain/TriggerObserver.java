package plain;

import jakarta.enterprise.event.ObserverException;
import jakarta.enterprise.event.Reception;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.ObserverMethod;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Set;

/** Starts an agent's workflows. As from any observer, only a checked exception leaves it wrapped. */
record TriggerObserver(Engine engine, Definition definition) implements ObserverMethod<Object> {
    @Override
    public void notify(Object event) {
        try {
            engine.run(definition, event);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new ObserverException(checked);
        }
    }

    @Override
    public Class<?> getBeanClass() {
        return definition.type();
    }

    @Override
    public Type getObservedType() {
        return engine.observedType(definition);
    }

    @Override
    public Set<Annotation> getObservedQualifiers() {
        return Set.of(engine.qualifiersOf(definition.event()));
    }

    @Override
    public Reception getReception() {
        return Reception.ALWAYS;
    }

    @Override
    public TransactionPhase getTransactionPhase() {
        return TransactionPhase.IN_PROGRESS;
    }
}
