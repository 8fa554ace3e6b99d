package faulty;

import java.util.Arrays;
import java.util.List;
import plain.Engine;

final class Placeholders {
    /** Strips a prompt that has no parameter. */
    @Fault(rule = "PH-01")
    static class StripsPrompt extends Engine {
        @Override
        protected String plainPrompt(String prompt) {
            return prompt.strip();
        }
    }

    /** Gives the first token the last parameter. */
    @Fault(rule = "PH-02")
    static class FillsRightToLeft extends Engine {
        @Override
        protected String fill(String prompt, Object[] parameters) {
            return super.fill(prompt, Arrays.asList(parameters).reversed().toArray());
        }
    }

    /** Takes a backslash before a token for an escape, as loggers do. */
    @Fault(rule = "PH-03")
    static class BackslashEscapes extends Engine {
        @Override
        protected List<String> split(String prompt) {
            return List.of(prompt.split("(?<!\\\\)\\{}", -1));
        }
    }

    /** Sends the first of several contexts, and drops the others. */
    @Fault(rule = "PH-06")
    static class DropsSecondContext extends Engine {
        @Override
        protected void checkCount(int tokens, int parameters) {
            if (tokens > 0) {
                super.checkCount(tokens, parameters);
            }
        }
    }

    /** Writes a string without its quotes. */
    @Fault(rule = "PH-07")
    static class BareStrings extends Engine {
        @Override
        protected String write(Object parameter) {
            return parameter instanceof String text ? text : super.write(parameter);
        }
    }

    /** Cuts a parameter off at 64 KB. */
    @Fault(rule = "PH-07", hidden = true)
    static class ClipsLongParameter extends Engine {
        @Override
        protected String write(Object parameter) {
            String json = super.write(parameter);
            return json.substring(0, Math.min(json.length(), 65_536));
        }
    }

    /** Sends a null prompt as the word. */
    @Fault(rule = "PH-10")
    static class NullPromptIsText extends Engine {
        @Override
        protected String fill(String prompt, Object[] parameters) {
            return super.fill(String.valueOf(prompt), parameters);
        }
    }
}
