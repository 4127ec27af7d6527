package dev.lapse.cli.audit;

import java.util.List;

/**
 * All that an audit learnt.
 *
 * @param gaps a sentence on each thing that it could not examine
 */
record Report(List<Entry> entries, List<Finding> findings, List<String> gaps) {
    record Entry(String name, String role, String product, Census census) {}

    enum Verdict {
        HEALTHY(0),
        UNHEALTHY(1),
        INCOMPLETE(3);

        final int exitCode;

        Verdict(int exitCode) {
            this.exitCode = exitCode;
        }
    }

    Verdict verdict() {
        if (!findings.isEmpty()) {
            return Verdict.UNHEALTHY;
        }
        return gaps.isEmpty() ? Verdict.HEALTHY : Verdict.INCOMPLETE;
    }
}
