package dev.lapse.command.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientFilterTest extends NodeTest {
    private final TestClient worker = node.connectFrom("127.0.0.9");

    @BeforeEach
    void describeTheWorker() {
        worker.run(
                "CLIENT SETNAME worker",
                "CLIENT SETINFO LIB-NAME jedis",
                "CLIENT SETINFO LIB-VER 8",
                "CLIENT CAPA redirect",
                "CLIENT NO-TOUCH ON",
                "CLIENT NO-EVICT ON",
                "SELECT 3");
        world.advance(5000);
        client.run("CLIENT SETNAME operator");
    }

    private List<String> namesOf(String filter) {
        return client.call("CLIENT LIST " + filter)
                .toString()
                .lines()
                .map(line -> line.replaceFirst(".* name=(\\S*) .*", "$1"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"NAME worker", "LIB-NAME jedis", "LIB-VER 8", "DB 3", "CAPA r", "FLAGS Te", "IP 127.0.0.9"})
    void aFilterAndItsOppositeShareOutTheClients(String filter) {
        assertThat(namesOf(filter)).containsExactly("worker");
        assertThat(namesOf("NOT-" + filter)).containsExactly("operator");
        client.expect("CLIENT KILL NOT-" + filter, 0).expect("CLIENT KILL " + filter, 1);
        assertThat(worker.isClosed()).isTrue();
    }

    @Test
    void filtersCombine() {
        Object own = client.call("CLIENT ID");
        assertThat(namesOf("IDLE 5")).containsExactly("worker");
        assertThat(namesOf("IDLE 6")).isEmpty();
        assertThat(namesOf("FLAGS Tx")).isEmpty();
        assertThat(namesOf("DB 3 DB 0")).containsExactly("operator");
        assertThat(namesOf("MAXAGE 5 NOT-TYPE primary SKIPME yes")).containsExactly("worker");
        assertThat(namesOf("NOT-ID 99 " + own + " USER default")).containsExactly("worker");
        assertThat(namesOf("ID 99 " + own + " TYPE normal")).containsExactly("operator");
    }

    @ParameterizedTest
    @CsvSource({
        "FLAGS z, ERR Unknown flags",
        "NOT-CAPA z, ERR Unknown capa",
        "DB 16, ERR DB number should be between 0 and 15",
        "IDLE 0, ERR idle should",
        "NOT-ID 0, ERR client-id",
        "NOT-IDLE 1, ERR syntax",
        "DB 3 NAME, ERR syntax"
    })
    void aBadFilterClosesNothing(String filter, String error) {
        client.expectError("CLIENT KILL " + filter, error);
        assertThat(worker.isClosed()).isFalse();
    }
}
