package findings;

import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;

/** What the programs share: they fire an event, and print what its workflow noted. */
public abstract class Program {
    private static final List<String> notes = new ArrayList<>();

    @Inject Event<Object> events;

    abstract void run();

    static synchronized void note(String text) {
        notes.add(text);
    }

    /** A near twin of the finding, which shows that the program itself is sound. */
    void control(String what, Object event, String expected) {
        print("control", what, expected, notesOf(event));
    }

    void finding(String what, Object event, String expected) {
        print("finding", what, expected, notesOf(event));
    }

    private String notesOf(Object event) {
        notes.clear();
        try {
            events.fire(event);
        } catch (RuntimeException thrown) {
            Throwable cause = thrown;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            note("threw " + cause.getClass().getSimpleName());
        }
        return notes.isEmpty() ? "nothing" : String.join(", ", notes);
    }

    private void print(String kind, String what, String expected, String got) {
        System.out.printf(
                "[%s] %s: %s | expected: %s | got: %s%n",
                getClass().getSimpleName(), kind, what, expected, got);
    }
}
