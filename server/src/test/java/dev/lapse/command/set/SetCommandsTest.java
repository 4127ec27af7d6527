package dev.lapse.command.set;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SetCommandsTest extends NodeTest {
    @Test
    void onlyAChangeIsPropagated() {
        assertThat(effectsOf("SADD s 3 1 2", "SADD s 1", "SREM s 9", "SREM s 2", "SPOP s 0", "SPOP absent"))
                .containsExactly("SADD s 3 1 2", "SREM s 2");
        client.expect("SMEMBERS s", List.of("1", "3"))
                .expect("SMISMEMBER s 1 2 01", List.of(1, 0, 0))
                .expect("SISMEMBER s 3", 1)
                .expect("SCARD s", 2)
                .run("HELLO 3")
                .expect("SMEMBERS s", Set.of("1", "3"));
    }

    @Test
    void aPopTravelsAsTheRemovalOfWhatItReturned() {
        addNumbers("s", 3000);
        addNumbers("twin", 3000);

        List<String> effects = effectsOf("SPOP s", "SPOP s 2500");
        assertThat(effects).allMatch(effect -> effect.matches("SREM s .*|MULTI|EXEC"));
        effects.forEach(effect -> client.run(effect.replace("SREM s", "SREM twin")));
        client.expect("SCARD twin", 499).expect("SINTERCARD 2 s twin", 499);
        assertThat(effectsOf("SPOP s 499")).containsExactly("DEL s");
        assertThat(eventsOf("SPOP twin 1000")).containsExactly("spop twin", "del twin");
    }

    @Test
    void aMoveChecksBothKeysFirst() {
        client.run("SADD from a", "SET string x").expectError("SMOVE from string a", "WRONGTYPE");
        client.expect("SMOVE from from a", 1).expect("SMOVE from to b", 0).expect("EXISTS to", 0);

        assertThat(eventsOf("SMOVE from to a")).containsExactly("srem from", "del from", "sadd to");
    }

    @Test
    void setsCombine() {
        client.run("SADD a 1 2 3 4", "SADD b 3 4 5 6 7", "SADD c 1", "SET string x EX 10");

        client.expect("SINTER a b", List.of("3", "4"))
                .expect("SINTER a absent", List.of())
                .expect("SINTERCARD 2 a b LIMIT 1", 1)
                .expect("SDIFF a b c absent", List.of("2"))
                .expect("SUNION c absent b", List.of("1", "3", "4", "5", "6", "7"))
                .expectError("SINTER absent string", "WRONGTYPE")
                .expect("SUNIONSTORE string a c", 4)
                .expect("TTL string", -1);
        assertThat(eventsOf("SINTERSTORE a a b", "SDIFFSTORE a a a")).containsExactly("sinterstore a", "del a");
    }

    @Test
    void aScanOfALargeSetTakesSeveralCalls() {
        addNumbers("s", 1000);
        Set<Object> seen = new HashSet<>();
        Object cursor = "0";
        int calls = 0;
        do {
            List<?> reply = (List<?>) client.call("SSCAN s " + cursor + " COUNT 100 MATCH *7");
            cursor = reply.get(0);
            seen.addAll((List<?>) reply.get(1));
            calls++;
        } while (!cursor.equals("0"));

        assertThat(seen).hasSize(100);
        assertThat(calls).isEqualTo(10);
    }

    @Test
    void aNegativeCountCannotExhaustMemory() {
        client.run("SADD s " + "x".repeat(1 << 20), "SADD small a");

        client.expectError("SRANDMEMBER small -9223372036854775807", "ERR value is out of range")
                .expectError("SRANDMEMBER s -1000000", "ERR value is out of range")
                .expect("SRANDMEMBER small -2", List.of("a", "a"))
                .expect("SRANDMEMBER small 9223372036854775807", List.of("a"))
                .expect("SRANDMEMBER absent -9223372036854775807", List.of());
    }

    private void addNumbers(String key, int count) {
        client.run(
                "SADD " + key + IntStream.range(0, count).mapToObj(i -> " " + i).collect(Collectors.joining()));
    }
}
