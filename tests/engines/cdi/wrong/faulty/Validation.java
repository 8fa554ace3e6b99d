package faulty;

import jakarta.validation.ConstraintViolation;
import jakarta.validation.ConstraintViolationException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import plain.Engine;
import plain.Phase;
import plain.Phase.Kind;
import plain.Workflow;

final class Validation {
    /** Does not validate the outcome's arguments. */
    @Fault(rule = "VAL-01")
    static class SkipsOutcome extends Engine {
        @Override
        protected void validate(Workflow workflow, Phase phase, Object[] arguments) {
            if (phase.kind() != Kind.OUTCOME) {
                super.validate(workflow, phase, arguments);
            }
        }
    }

    /** Heeds the fields of an argument, but not those of the objects in them. */
    @Fault(rule = "VAL-02")
    static class SkipsNestedFields extends Engine {
        @Override
        protected Set<ConstraintViolation<Object>> violations(Workflow workflow, Phase phase, Object[] arguments) {
            return super.violations(workflow, phase, arguments).stream()
                    .filter(it -> it.getPropertyPath().toString().split("\\.").length <= 3)
                    .collect(Collectors.toSet());
        }
    }

    /** Gives a violation to no handler. */
    @Fault(rule = "VAL-04")
    static class ViolationIsUnhandled extends Engine {
        @Override
        protected Optional<Phase> chooseHandler(Workflow workflow, Exception failure) {
            boolean isViolation = failure instanceof ConstraintViolationException;
            return isViolation ? Optional.empty() : super.chooseHandler(workflow, failure);
        }
    }
}
