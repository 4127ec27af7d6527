package dev.lapse.command.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.Resp;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransactionTest extends NodeTest {
    @Test
    void writesLeaveAsOneTransaction() {
        assertThat(effectsOf("MULTI", "SET a 1", "GET a", "PUBLISH c m", "INCR a", "EXEC", "MULTI", "DEL a", "EXEC"))
                .containsExactly("MULTI", "SET a 1", "INCR a", "EXEC", "DEL a");
    }

    @Test
    void aFailureInsideIsOneElementAndARefusalDoomsAll() {
        client.run("MULTI", "SET a x", "INCR a");
        client.expect("EXEC", List.of("OK", new Resp.Failure("ERR value is not an integer or out of range")));
        client.run("MULTI", "DEL a").expectError("NONSENSE 1", "ERR unknown command 'NONSENSE', with args");
        client.expectError("EXEC", "EXECABORT").expect("GET a", "x");
    }

    @Test
    void aWatchedKeysDeathIsAChangeEvenBeforeItsRemoval() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET k v PX 5", "WATCH k", "MULTI");
        world.advance(6);
        client.expect("EXEC", null);
        client.run("WATCH k");
        node.connect().run("GET k", "FLUSHALL");
        client.run("MULTI").expect("EXEC", List.of());
    }

    @Test
    void writesAndSwapsDisturbAWatch() {
        for (String change : List.of("SET k 1", "SWAPDB 0 1", "SWAPDB 0 1", "FLUSHDB")) {
            client.run("WATCH k", "MULTI");
            node.connect().run(change);
            client.expect("EXEC", null);
        }
    }
}
