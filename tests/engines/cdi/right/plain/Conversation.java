package plain;

import java.util.ArrayList;
import java.util.List;

/** A workflow's history. Whoever reads or changes it holds its monitor. */
public final class Conversation {
    public record Message(String role, String text) {}

    public final List<Message> messages = new ArrayList<>();
    public boolean hasEnded;
}
