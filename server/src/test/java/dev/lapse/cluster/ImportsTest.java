package dev.lapse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The steps of a move, as a confused giver or an operator might send them. */
class ImportsTest extends Shards {
    private final String giver = idOf(first);
    private final String receiver = idOf(second);

    @Test
    void aShardAtTheAddressOfAnotherDoesNotAnswerForIt() {
        assertRefused(at(second).callWords("CLUSTER", "IMPORT", giver, "other", 1, "BEGIN", "1-2"), "ERR Another");
        assertRefused(at(second).callWords("CLUSTER", "IMPORT", giver, "other", 1, "ADOPT", map(), 0), "ERR Another");
    }

    @Test
    void keysThatAreMissingOrDamagedAreNotAdopted() {
        String released = map().replace("slots 0-16383", "slots 0 " + receiver + " 1\nslots 1-16383");
        step("BEGIN", "0");
        assertRefused(step("ADOPT", released, 0), "ERR Those slots");
        step("SNAPSHOT", "no snapshot");
        step("EFFECTS", "");
        assertRefused(step("SNAPSHOT", "more"), "OOM");
        assertRefused(step("SEAL", ""), "OOM");
        assertRefused(step("ADOPT", released, 0), "ERR Those slots");

        at(second).expect("DBSIZE", 0);
    }

    @Test
    void wordsThatMakeNoSenseAreRefused() {
        for (String slots : List.of("", "5-4", "16384", "-1", "a", "1,")) {
            assertRefused(step("BEGIN", slots), "ERR syntax");
        }
        assertRefused(step("DROP", ""), "ERR syntax");
        assertRefused(step("ADOPT", "", 0), "ERR syntax");
        assertRefused(step("ADOPT", map(), Long.MIN_VALUE), "ERR value is out of range");
        assertRefused(at(second).callWords("CLUSTER", "IMPORT", receiver, receiver, 1, "BEGIN", "1"), "ERR This");
    }

    @Test
    void onlyThePrimaryTellsTheTime() {
        TestClient follower = second.followers().get(0).connect();

        assertRefused(follower.callWords("CLUSTER", "IMPORT", giver, receiver, 1, "TIME", ""), "READONLY");
        assertThat(step("TIME", ""))
                .isEqualTo(
                        List.of("busy", String.valueOf(second.primary().clock().micros())));
    }

    private Object step(Object... words) {
        return at(second)
                .callWords(Stream.concat(Stream.of("CLUSTER", "IMPORT", giver, receiver, 1), Stream.of(words))
                        .toArray());
    }

    private String map() {
        return (String) ((List<?>) at(first).call("CLUSTER EXCHANGE")).get(1);
    }

    private static void assertRefused(Object reply, String start) {
        assertThat(reply)
                .isInstanceOfSatisfying(
                        Resp.Failure.class, error -> assertThat(error.text()).startsWith(start));
    }
}
