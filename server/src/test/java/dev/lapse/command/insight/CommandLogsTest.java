package dev.lapse.command.insight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommandLogsTest extends NodeTest {
    /** The amount and the words of each entry. */
    private List<String> entries(String type) {
        return ((List<?>) client.call("COMMANDLOG GET -1 " + type))
                .stream()
                        .map(entry -> (List<?>) entry)
                        .map(entry -> entry.get(2) + " " + entry.get(3))
                        .toList();
    }

    @Test
    void aSleepIsSlowUnderBothNames() {
        client.run("CONFIG SET commandlog-execution-slower-than 250000", "DEBUG SLEEP 0.2", "DEBUG SLEEP 0.25");

        assertThat(node.clock().millis()).isEqualTo(NOW + 450);
        assertThat(entries("slow")).containsExactly("250000 [DEBUG, SLEEP, 0.25]");
        client.expect("SLOWLOG GET", client.call("COMMANDLOG GET 10 SLOW"))
                .run("COMMANDLOG RESET slow")
                .expect("SLOWLOG LEN", 0);
    }

    @Test
    void sizesAreThoseOnTheWire() {
        client.run(
                "CONFIG SET commandlog-request-larger-than 128 commandlog-reply-larger-than 108 slowlog-entry-max-string-len 3");
        client.run("SET k " + "v".repeat(99), "GET k", "SET k " + "v".repeat(100), "GET k");

        client.expect("COMMANDLOG LEN large-reply", 1);
        assertThat(entries("large-reply")).containsExactly("108 [GET, k]");
        assertThat(entries("large-request")).first().isEqualTo("128 [SET, k, vvv... (97 more bytes)]");
    }

    @Test
    void aLogKeepsItsNewestEntriesAndNoPassword() {
        client.run(
                        "CONFIG SET commandlog-request-larger-than 0 commandlog-large-request-max-len 2 slowlog-entry-max-argc 3",
                        "PING",
                        "DEL a b c")
                .call("AUTH hunter2");

        assertThat(entries("large-request"))
                .containsExactly("27 [AUTH, (redacted)]", "34 [DEL, a, ... (2 more arguments)]");
        client.expectError("COMMANDLOG LEN huge", "ERR type should be one of");
    }
}
