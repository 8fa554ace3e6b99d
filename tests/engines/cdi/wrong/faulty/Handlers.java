package faulty;

import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import plain.Engine;
import plain.Phase;
import plain.Phase.Kind;
import plain.Workflow;

final class Handlers {
    /** Looks for no handler when the outcome fails. */
    @Fault(rule = "EXC-01")
    static class OutcomeIsUnhandled extends Engine {
        @Override
        protected void recover(Workflow workflow, Phase failed, Exception failure) throws Throwable {
            if (failed.kind() == Kind.OUTCOME) {
                throw failure;
            }
            super.recover(workflow, failed, failure);
        }
    }

    /** Takes the first matching handler in the class. */
    @Fault(rule = "EXC-02")
    static class FirstHandlerWins extends Engine {
        @Override
        protected Optional<Phase> chooseHandler(Workflow workflow, Exception failure) {
            return workflow.definition.handlers().stream().filter(it -> it.handled().isInstance(failure)).findFirst();
        }
    }

    /** Remembers the handler for an exception by its class's simple name. */
    @Fault(rule = "EXC-02")
    static class RemembersChoiceByName extends Engine {
        private final Map<List<Object>, Optional<Phase>> chosen = new ConcurrentHashMap<>();

        @Override
        protected Optional<Phase> chooseHandler(Workflow workflow, Exception failure) {
            List<Object> key = List.of(workflow.definition, failure.getClass().getSimpleName());
            return chosen.computeIfAbsent(key, it -> super.chooseHandler(workflow, failure));
        }
    }

    /** Skips the later steps once a handler has returned. */
    @Fault(rule = "EXC-03")
    static class HandlerJumpsToOutcome extends Engine {
        @Override
        protected void recover(Workflow workflow, Phase failed, Exception failure) throws Throwable {
            super.recover(workflow, failed, failure);
            workflow.pending.removeIf(it -> it.kind() != Kind.OUTCOME);
        }
    }

    /** Throws an outcome's exception after its handler has returned. */
    @Fault(rule = "EXC-04")
    static class HandledOutcomeStillFails extends Engine {
        @Override
        protected void recover(Workflow workflow, Phase failed, Exception failure) throws Throwable {
            super.recover(workflow, failed, failure);
            if (failed.kind() == Kind.OUTCOME) {
                throw failure;
            }
        }
    }

    /** Ends the workflow quietly when no handler matches. */
    @Fault(rule = "EXC-07")
    static class SwallowsUnhandled extends Engine {
        @Override
        protected void recover(Workflow workflow, Phase failed, Exception failure) throws Throwable {
            if (chooseHandler(workflow, failure).isPresent()) {
                super.recover(workflow, failed, failure);
            } else {
                stop(workflow);
            }
        }
    }

    /** Hides the state from a handler. */
    @Fault(rule = "EXC-08")
    static class HandlerSeesNoState extends Engine {
        @Override
        protected Optional<Object> fromState(Workflow workflow, Parameter parameter) {
            boolean isHandlers = workflow.definition.handlers().stream()
                    .anyMatch(it -> it.method().equals(parameter.getDeclaringExecutable()));
            return isHandlers ? Optional.empty() : super.fromState(workflow, parameter);
        }
    }

    /** Handles at most 100 failures in a workflow. */
    @Fault(rule = "EXC-09", hidden = true)
    static class GuardsAgainstLoops extends Engine {
        private final Map<Workflow, Integer> failures = new ConcurrentHashMap<>();

        @Override
        protected Optional<Phase> chooseHandler(Workflow workflow, Exception failure) {
            boolean isLooping = failures.merge(workflow, 1, Integer::sum) > 100;
            return isLooping ? Optional.empty() : super.chooseHandler(workflow, failure);
        }
    }
}
