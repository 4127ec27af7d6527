package dev.lapse.differential;

import java.util.List;

/** The Redis that Lapse follows, so no difference in a reply is excused. */
final class Redis74 implements Dialect {
    @Override
    public List<String> furtherRules() {
        return List.of("<command-of-7.4>");
    }

    /** A stray condition may make a form that only later servers take. */
    @Override
    public boolean rulesOut(List<String> command) {
        return Dialect.aggregatesByCount(command) || String.join(" ", command).matches("HP?EXPIRE(AT)? .*FIELDS .* NX");
    }

    @Override
    public boolean explains(List<String> command, Answer lapse, Answer other) {
        return false;
    }
}
