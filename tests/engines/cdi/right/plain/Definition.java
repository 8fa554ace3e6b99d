package plain;

import java.lang.reflect.Parameter;
import java.util.List;

/** An agent's phases. The steps are in the order in which they run. */
public record Definition(
        Class<?> type,
        Phase trigger,
        Parameter event,
        List<Phase> steps,
        List<Phase> outcomes,
        List<Phase> handlers) {}
