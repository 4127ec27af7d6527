package dev.lapse.differential;

import java.util.regex.Pattern;

/** A known difference: patterns for a command's line, and for the start of its reply from Lapse and from the other. */
record Change(String command, String ours, String theirs) {
    boolean explains(String line, Answer lapse, Answer other) {
        return line.matches(command) && startsWith(lapse, ours) && startsWith(other, theirs);
    }

    private static boolean startsWith(Answer answer, String pattern) {
        return Pattern.compile(pattern).matcher(answer.toString()).lookingAt();
    }
}
