package dev.lapse.command.sort;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SortCommandTest extends NodeTest {
    @BeforeEach
    void fill() {
        client.run("SADD s 9 10 2.5", "MSET w9 1 w10 3", "HSET h9 name nine", "HSET h10 name ten");
    }

    @Test
    void sortsByNumberOrText() {
        client.expect("SORT s", List.of("2.5", "9", "10"))
                .expect("SORT_RO s ALPHA DESC", List.of("9", "2.5", "10"))
                .expect("SORT s DESC LIMIT 1 9223372036854775807", List.of("9", "2.5"))
                .expect("SORT s LIMIT 3 1", List.of())
                .expect("SORT absent", List.of())
                .expectError("SORT w9", "WRONGTYPE")
                .expectError("SORT s BY h*->name", "ERR One or more scores")
                .expectError("SORT_RO s STORE out", "ERR syntax error");
    }

    @Test
    void aWeightEndsAtAZeroByte() {
        client.run("SETRANGE w2.5 1 x", "SETRANGE w9 2 x").expect("SORT s BY w*", List.of("2.5", "9", "10"));
    }

    @Test
    void patternsFindStringsAndLiveFieldsOnly() {
        client.expect("SORT s BY w* DESC GET # GET h*->name", asList("10", "ten", "9", "nine", "2.5", null))
                .expect("SORT s GET h*", asList(null, null, null))
                .run("DEBUG SET-ACTIVE-EXPIRE 0", "HSET h9 other x", "HPEXPIRE h9 5 FIELDS 1 name");
        world.advance(6);

        client.expect("SORT_RO s GET h*->name", asList(null, null, "ten"));
    }

    @Test
    void aStoredResultTravelsAsItself() {
        assertThat(effectsOf("SORT s BY nosort STORE out")).containsExactly("RPUSH out 10 2.5 9");
        client.expect("SORT out BY nosort DESC LIMIT 0 2", List.of("9", "2.5"));
        assertThat(effectsOf("SORT out BY w* LIMIT 1 2 GET w* STORE out"))
                .containsExactly("MULTI", "DEL out", "RPUSH out 1 3", "EXEC");
        assertThat(effectsOf("SORT absent STORE out", "SORT absent STORE out", "SORT s"))
                .containsExactly("DEL out");
    }

    @Test
    void theDestinationIsTheKeyAfterTheLastStore() {
        client.expect("COMMAND GETKEYS SORT s STORE first STORE last GET store BY x", List.of("s", "last"));
    }

    @Test
    void patternsNeedTheRightToReadEveryKey() {
        client.run("ACL SETUSER narrow on nopass +@all ~s", "AUTH narrow any")
                .expectError("SORT s BY w*", "ERR BY option of SORT denied")
                .expectError("SORT s GET w*", "ERR GET option of SORT denied")
                .expectError("SORT s STORE out", "NOPERM")
                .expect("SORT s BY nosort LIMIT 0 1", List.of("9"));
    }
}
