package dev.lapse.command.hash;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashCommandsTest extends NodeTest {
    @Test
    void fieldsAreReadInTheOrderOfInsertion() {
        client.expect("HSET h b 1 a 22", 2).expect("HSET h b 3 c 4", 1).expect("HMSET h d 5", "OK");
        client.expect("HSETNX h d 6", 0).expect("HSETNX h e 6", 1).expect("HDEL h c d x", 2);

        client.expect("HGETALL h", List.of("b", "3", "a", "22", "e", "6"))
                .expect("HKEYS h", List.of("b", "a", "e"))
                .expect("HVALS h", List.of("3", "22", "6"))
                .expect("HMGET h a x", asList("22", null))
                .expect("HSTRLEN h a", 2)
                .expect("HEXISTS h c", 0)
                .expect("HLEN h", 3)
                .expect("HSCAN h 0 MATCH [ab]", List.of("0", List.of("b", "3", "a", "22")))
                .expect("HSCAN h 0 NOVALUES", List.of("0", List.of("b", "a", "e")));
    }

    @Test
    void resp3GetsMapsAndPairs() {
        client.run("HSET h f v").expect("HRANDFIELD h -2 WITHVALUES", List.of("f", "v", "f", "v"));
        client.run("HELLO 3")
                .expect("HGETALL h", Map.of("f", "v"))
                .expect("HGETALL absent", Map.of())
                .expect("HRANDFIELD h 5 WITHVALUES", List.of(List.of("f", "v")));
    }

    @Test
    void theKeyGoesWithItsLastField() {
        client.run("HSET h a 1 b 2");

        assertThat(effectsOf(() -> client.expect("HGETDEL h FIELDS 3 a a x", asList("1", null, null))))
                .containsExactly("HDEL h a");
        assertThat(eventsOf("HDEL h x", "HDEL h b")).containsExactly("hdel h", "del h");
        client.expect("EXISTS h", 0);
    }

    @Test
    void aDecimalSumTravelsAsItsResult() {
        client.expect("HINCRBY h n -3", -3);

        assertThat(effectsOf("HINCRBYFLOAT h n 0.5")).containsExactly("HSET h n -2.5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HSET h a 1 b                          | ERR wrong number of arguments for 'hset'
            HSET string a 1                       | WRONGTYPE
            HINCRBY h text 1                      | ERR hash value is not an integer
            HINCRBY h max 1                       | ERR increment or decrement would overflow
            HINCRBYFLOAT h text 1                 | ERR hash value is not a float
            HINCRBYFLOAT absent f inf             | ERR value is NaN or Infinity
            HRANDFIELD h -9223372036854775807     | ERR value is out of range
            HEXPIRE h -1 FIELDS 1 max             | ERR invalid expire time, must be >= 0
            HPEXPIREAT h 70368744177664 FIELDS 1 max | ERR invalid expire time in 'hpexpireat'
            HEXPIRE h 1 NX XX FIELDS 1 max        | ERR NX and XX, GT or LT
            HEXPIRE h 1 FIELDS 2 max              | ERR The `numfields` parameter
            HGETEX h EX 1 FIELDS                  | ERR wrong number of arguments
            HSETEX h FNX FXX FIELDS 1 a 1         | ERR Only one of FXX or FNX
            HSETEX h EX 1 KEEPTTL FIELDS 1 a 1    | ERR Only one of EX, PX
            HSETEX h FIELDS 2 a 1                 | ERR wrong number of arguments
            HSETEX h FNX EX 1 FIELDS              | ERR wrong number of arguments
            """)
    void badInputChangesNothing(String request, String error) {
        client.run("HSET h text x max 9223372036854775807", "SET string x");

        assertThat(effectsOf(() -> client.expectError(request, error))).isEmpty();
        client.expect("HVALS h", List.of("x", "9223372036854775807")).expect("DBSIZE", 2);
    }
}
