package dev.lapse.cli.audit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that an audit learnt.
 *
 * @param total null unless it was of a whole cluster
 * @param gaps a sentence on each thing that it could not examine
 */
record Report(List<Entry> entries, @Nullable Total total, List<Finding> findings, List<String> gaps) {
    record Entry(String name, String role, String product, Census census) {}

    record Total(int shards, int shardsCounted, Census census) {}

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
