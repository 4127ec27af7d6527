package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.Wire;
import org.junit.jupiter.api.Test;

class RedirectionTest extends GroupTest {
    private final Member replica = replicaOf(primary.run("SET k v"));
    private final String toPrimary = "REDIRECT 127.0.0.1:" + primary.node.port();

    @Test
    void aReplicaSendsReadsAndWritesToItsPrimary() {
        replica.run("CLIENT CAPA unheard-of").expect("GET k", "v").expectError("READONLY", "ERR This instance");
        replica.run("CLIENT CAPA redirect", "PING")
                .expectError("GET k", toPrimary)
                .expectError("SET k w", toPrimary);
        replica.run("READONLY").expect("GET k", "v").expectError("SET k w", toPrimary);
        replica.run("READWRITE").expectError("GET k", toPrimary);
        replica.run("REPLICAOF NO ONE", "SET k w");
    }

    @Test
    void aTransactionThatADemotionOvertakesIsRedirected() {
        TestClient client = primary.node.connect().run("CLIENT CAPA redirect", "MULTI", "SET k w");
        Member heir = start();
        primary.follow(heir);

        client.expectError("EXEC", "REDIRECT 127.0.0.1:" + heir.node.port()).expectError("EXEC", "ERR EXEC without");
    }

    @Test
    void blockedClientsAreRedirectedAndStayConnected() {
        TestClient popper = primary.node.connect().run("CLIENT CAPA redirect").send("BLPOP q 0");
        TestClient reader =
                primary.node.connect().run("CLIENT CAPA redirect", "READONLY").send("XREAD BLOCK 0 STREAMS s $");
        world.settle();
        Member heir = start();
        primary.follow(heir);
        heir.run("XADD s 1-1 f v");

        assertThat(popper.rawReplies()).isEqualTo("-REDIRECT 127.0.0.1:" + heir.node.port() + "\r\n");
        assertThat(popper.isClosed()).isFalse();
        assertThat(reader.rawReplies()).contains("1-1");
    }

    @Test
    void aWriteThatAFailoverHeldIsRedirectedToTheHeir() {
        Wire link = primary.linkToReplica();
        link.hold(true);
        primary.run("SET k w", "FAILOVER");
        TestClient writer = primary.node.connect().run("CLIENT CAPA redirect").send("SET k late");
        assertThat(writer.replies()).isEmpty();
        link.hold(false);
        world.advance(2000);

        assertThat(writer.rawReplies()).isEqualTo("-REDIRECT 127.0.0.1:" + replica.node.port() + "\r\n");
    }
}
