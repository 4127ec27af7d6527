package dev.lapse.command.string;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundedIncrementTest extends NodeTest {
    @Test
    void aLimiterCountsToItsBoundWithinOneWindow() {
        String hit = "INCREX k BYINT 2 UBOUND 5 PX 100 ENX";
        assertThat(effectsOf(() -> {
                    client.expect(hit, List.of(2, 2));
                    world.advance(40);
                    client.expect(hit, List.of(4, 2))
                            .expect(hit, List.of(4, 0))
                            .expect(hit + " SATURATE", List.of(5, 1));
                }))
                .containsExactly("SET k 2 PXAT " + (NOW + 100), "SET k 4 KEEPTTL", "SET k 5 KEEPTTL");
        world.advance(61);
        client.expect(hit, List.of(2, 2));
    }

    @Test
    void theLimitsOfTheTypeAreBounds() {
        client.run("SET k 9223372036854775806")
                .expect("INCREX k BYINT 5", List.of(Long.MAX_VALUE - 1, 0))
                .expect("INCREX k BYINT 5 SATURATE", List.of(Long.MAX_VALUE, 1));
        client.expectError("INCREX k UBOUND -5 SATURATE", "ERR applied increment would overflow")
                .expect("GET k", "9223372036854775807");
    }

    @Test
    void floatsAreDecimal() {
        client.expect("INCREX k BYFLOAT 0.1", List.of("0.1", "0.1"))
                .expect("INCREX k BYFLOAT 0.2 UBOUND inf", List.of("0.3", "0.2"))
                .expect("INCREX k LBOUND -0.5 BYFLOAT -3 SATURATE", List.of("-0.5", "-0.8"))
                .expectError("INCREX k", "ERR value is not an integer");
    }

    @Test
    void roundingALongNumberIsNoIncrement() {
        client.run("SET k 1" + "0".repeat(34) + "7").expect("INCREX k BYFLOAT 0", List.of("1" + "0".repeat(35), "0"));
    }

    @Test
    void deadlinesAreSetRemovedAndAnnounced() {
        assertThat(eventsOf("INCREX k EX 5", "INCREX k PERSIST", "INCREX k PERSIST", "INCREX k PXAT 1"))
                .containsExactly("incrby k", "expire k", "incrby k", "persist k", "incrby k", "del k");
        assertThat(effectsOf("INCREX k PXAT 1", "INCREX k PERSIST", "INCREX k PXAT 1"))
                .containsExactly("SET k 1", "DEL k");
    }

    @ParameterizedTest
    @CsvSource({
        "ENX, ERR ENX flag requires",
        "LBOUND 2 UBOUND 1, ERR LBOUND can't",
        "UBOUND 1.5, ERR UBOUND is not an integer",
        "BYFLOAT inf, ERR BYFLOAT increment cannot",
        "BYINT 1 BYFLOAT 1, ERR syntax",
        "EX 1 PERSIST, ERR syntax",
        "EX 0, ERR invalid expire time"
    })
    void badOptionsChangeNothing(String options, String error) {
        client.expectError("INCREX k " + options, error).expect("EXISTS k", 0);
    }
}
