package plain;

import jakarta.validation.ConstraintViolation;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.executable.ExecutableValidator;
import java.util.Arrays;
import java.util.Set;

/** Checking a phase's arguments against their constraints. */
public abstract class Validation extends Resolution {
    /** Made at its first use and shared, since making one takes longer than most workflows. */
    private static final class Shared {
        static final ExecutableValidator VALIDATOR =
                jakarta.validation.Validation.buildDefaultValidatorFactory().getValidator().forExecutables();
    }

    protected void validate(Workflow workflow, Phase phase, Object[] arguments) {
        var violations = violations(workflow, phase, arguments);
        if (!violations.isEmpty()) {
            throw new ConstraintViolationException(violations);
        }
    }

    protected Set<ConstraintViolation<Object>> violations(Workflow workflow, Phase phase, Object[] arguments) {
        boolean isBare = Arrays.stream(phase.method().getParameters())
                .allMatch(it -> it.getAnnotations().length == 0 && it.getParameterizedType() instanceof Class);
        return isBare ? Set.of() : Shared.VALIDATOR.validateParameters(workflow.agent, phase.method(), arguments);
    }
}
