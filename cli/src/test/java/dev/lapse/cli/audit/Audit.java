package dev.lapse.cli.audit;

import dev.lapse.cli.testing.Run;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.json.JSONObject;

/** A run of {@code lapse audit --json}. */
record Audit(int exitCode, JSONObject report) {
    static Audit of(String... arguments) {
        Run run = Run.of(
                new AuditCommand(),
                Stream.concat(Stream.of("--json"), Stream.of(arguments)).toArray(String[]::new));
        if (run.out().isEmpty()) {
            throw new AssertionError(run.err());
        }
        return new Audit(run.exitCode(), new JSONObject(run.out()));
    }

    /** Each as its cause and its node. */
    List<String> findings() {
        return report.getJSONArray("findings").toList().stream()
                .map(finding -> (Map<?, ?>) finding)
                .map(finding -> finding.get("cause") + " " + finding.get("node"))
                .toList();
    }

    Object at(String pointer) {
        return report.query(pointer);
    }

    Figure figure(int node, String name) {
        JSONObject figure = (JSONObject) at("/nodes/" + node + "/" + name);
        return new Figure(figure.getLong("value"), figure.getBoolean("exact"), figure.optLong("margin"));
    }
}
