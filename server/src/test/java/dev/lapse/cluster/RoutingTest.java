package dev.lapse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RoutingTest extends Shards {
    RoutingTest() {
        move(first, second, "8192 12300");
        world.advance(1000);
    }

    @Test
    void keysGoToTheirOwnersPrimary() {
        at(first)
                .expect("SET " + LOW + " 1", "OK")
                .expectError("GET " + HIGH, "MOVED 12182 " + second.primary().address());
        TestClient reader = first.followers().get(0).connect();

        reader.expectError("GET " + LOW, "MOVED 5061 " + first.primary().address())
                .run("READONLY")
                .expect("GET " + LOW, "1");
        reader.expectError("SET " + LOW + " 2", "MOVED 5061").expectError("GET " + HIGH, "MOVED 12182");
        reader.run("READWRITE").expectError("GET " + LOW, "MOVED 5061");
    }

    @Test
    void oneRequestStaysInOneSlot() {
        TestClient client = at(first).expectError("MGET b " + LOW, "CROSSSLOT").run("MSET {bar}1 a {bar}2 b");

        client.run("MULTI", "GET b", "GET " + LOW).expectError("EXEC", "CROSSSLOT");
        client.run("MULTI").expectError("GET " + HIGH, "MOVED").expectError("EXEC", "EXECABORT");
        client.run("RPUSH {bar}list 1 2").expect("SORT {bar}list GET {bar}*", List.of("a", "b"));
        client.expectError("SORT {bar}list GET *", "ERR GET option of SORT denied in Cluster mode");
    }

    @Test
    void thereIsOneDatabase() {
        at(first)
                .run("SELECT 0")
                .expectError("SELECT 1", "ERR SELECT is not allowed in cluster mode")
                .expectError("MOVE b 1", "ERR MOVE is not allowed in cluster mode")
                .expectError("SWAPDB 0 1", "ERR SWAPDB");
    }

    @Test
    void scriptsTouchOnlyThisShardsKeys() {
        TestClient client = at(first);
        String get = "return redis.call('GET', ARGV[1])";

        assertThat(client.callWords("EVAL", get, 1, LOW, "b")).isNull();
        assertThat(client.callWords("EVAL", get, 1, LOW, HIGH)).asString().contains("non local key");
        assertThat(client.callWords("EVAL", "#!lua\n" + get, 1, LOW, "b"))
                .asString()
                .contains("same slot");
        assertThat(client.callWords("EVAL", "#!lua flags=no-cluster\nreturn 1", 0))
                .asString()
                .contains("'no-cluster'");
    }

    @Test
    void everyMemberGivesTheSameSlots() {
        Object slots = at(first).call("CLUSTER SLOTS");

        assertThat((List<?>) slots)
                .map(row -> ((List<?>) row).subList(0, 2).toString())
                .containsExactly("[0, 8191]", "[8192, 12300]", "[12301, 16383]");
        Stream.concat(first.nodes().stream(), second.nodes().stream())
                .forEach(node -> node.connect().expect("CLUSTER SLOTS", slots));
        assertThat(((String) at(second).call("CLUSTER NODES")).lines())
                .hasSize(6)
                .anyMatch(line -> line.matches("[0-9a-f]{40} "
                        + second.primary().address() + "@\\d+ myself,master - 0 0 1 connected 8192-12300"));
    }

    @Test
    void aSlotsKeysAreCounted() {
        at(first)
                .run("MSET {bar}1 a {bar}2 b", "SET b 1", "DEL {bar}1")
                .expect("CLUSTER KEYSLOT {bar}2", 5061)
                .expect("CLUSTER COUNTKEYSINSLOT 5061", 1)
                .expect("CLUSTER GETKEYSINSLOT 5061 9", List.of("{bar}2"));
    }

    @Test
    void otherShardsLearnOfAFailover() {
        second.kill(second.primary());
        world.advance(3000);

        first.followers()
                .get(0)
                .connect()
                .expectError("GET " + HIGH, "MOVED 12182 " + second.primary().address());
    }

    @Test
    void aShardServesItsSlotsWhileTheOthersAreDown() {
        second.nodes().forEach(second::kill);
        world.advance(5000);

        at(first).expect("SET " + LOW + " 1", "OK");
        assertThat(fieldOf(first.primary(), "cluster_slots_pfail")).isEqualTo("4109");
    }

    @Test
    void aMemberThatIsCutOffSaysThatTheClusterIsDown() {
        TestNode victim = first.followers().get(0);
        first.isolate(victim);
        world.advance(3000);
        TestClient client = victim.connect().send("GET " + LOW);
        world.advance(3000);

        assertThat(client.replies()).singleElement().asString().contains("CLUSTERDOWN");
    }

    @Test
    void aMessageReachesEveryMemberOnceFromAnyOfThem() {
        List<TestClient> subscribers = Stream.concat(first.nodes().stream(), second.nodes().stream())
                .map(node -> node.connect().run("SUBSCRIBE news"))
                .toList();

        at(first).run("PUBLISH news one");
        second.followers().get(0).connect().run("PUBLISH news two");

        assertThat(subscribers)
                .allSatisfy(each -> assertThat(each.replies())
                        .containsExactly(List.of("message", "news", "one"), List.of("message", "news", "two")));
    }

    @Test
    void aShardCanBeGivenSlotsAsSoonAsItIsShown() {
        TestQuorum other = world.startQuorum(1, "--cluster-enabled", "yes");
        world.advance(500);
        at(other).run("CLUSTER MEET 127.0.0.1 " + first.primary().port());
        assertThat(fieldOf(first.primary(), "cluster_known_nodes")).isEqualTo("7");

        move(first, other, "0 9");
    }

    @Test
    void aShardThatHasKeysCannotJoin() {
        TestQuorum other = world.startQuorum(1, "--cluster-enabled", "yes");
        world.advance(500);

        at(other)
                .run("SET k v")
                .expectError("CLUSTER MEET 127.0.0.1 " + first.primary().port(), "ERR This shard is not empty")
                .expect("GET k", "v");
    }
}
