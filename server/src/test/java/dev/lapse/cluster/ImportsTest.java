package dev.lapse.cluster;

import dev.lapse.testing.Resp;
import java.util.List;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;
/** The steps of a move, as a confused giver or an operator might send them. */
class ImportsTest extends Shards {
    private final String giver = idOf(first);
    private final String receiver = idOf(second);

    @Test
    void aShardAtTheAddressOfAnotherDoesNotAnswerForIt() {
        assertRefused(at(second).callWords("CLUSTER", "IMPORT", giver, "other", 1, "BEGIN", "1-2"), "ERR Another");
        assertRefused(at(second).callWords("CLUSTER", "IMPORT", giver, "other", 1, "ADOPT", map(), 0), "ERR Another");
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
