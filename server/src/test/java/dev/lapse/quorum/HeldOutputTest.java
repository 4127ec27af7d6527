package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeldOutputTest extends ThreeMembers {
    HeldOutputTest() {
        super("--notify-keyspace-events", "KEA");
    }

    @Test
    void nobodyHearsOfAWriteBeforeItIsCommitted() {
        TestClient worker = primary.connect().send("BLPOP jobs 0");
        TestClient events = primary.connect().run("SUBSCRIBE __keyspace@0__:lock");
        quorum.holdCommits();

        client.send("SET lock mine NX").send("RPUSH jobs a");
        world.settle();
        TestClient rival = primary.connect().send("SET lock other NX");
        TestClient reader = primary.connect().send("GET lock");
        TestClient wrongType = primary.connect().send("LLEN lock");

        assertThat(List.of(client, worker, events, rival, reader, wrongType))
                .allSatisfy(each -> assertThat(each.replies()).isEmpty());
        follower.connect().expect("GET lock", null);
        quorum.releaseCommits();
        assertThat(client.replies()).containsExactly("OK", 1L);
        assertThat(worker.replies()).containsExactly(List.of("jobs", "a"));
        assertThat(events.replies()).hasSize(1);
        assertThat(rival.replies()).containsOnlyNulls().hasSize(1);
        assertThat(reader.replies()).containsExactly("mine");
    }

    @Test
    void whatTellsNothingOfTheDataIsAnsweredMeanwhile() {
        quorum.holdCommits();
        client.send("SET lock mine");
        world.settle();

        TestClient operator = primary.connect().expect("PING", "PONG").run("ROLE", "CONFIG GET port");
        assertThat(operator.call("INFO replication")).asString().contains("role:master");
    }

    @Test
    void infoLeavesOutCountsThatAreUndone() {
        quorum.isolate(primary);
        client.send("SET lock mine");
        world.settle();
        TestClient operator = primary.connect().send("INFO");

        world.advance(3000);

        assertThat(operator.replies())
                .singleElement()
                .asString()
                .contains("# Server")
                .doesNotContain("db0");
        assertThat(primary.connect().info()).containsEntry("role", "slave").doesNotContainKeys("db0", "live_keys");
    }

    @Test
    void aWriteWhoseOutcomeIsUnknownClosesItsConnectionWithinThreeSeconds() {
        quorum.holdCommits();
        client.send("SET lock mine");

        world.advance(3000);

        assertThat(client.replies()).isEmpty();
        assertThat(client.isClosed()).isTrue();
    }

    @Test
    void aPrimaryThatHasBeenReplacedUnawaresGivesNoStaleRead() {
        client.run("SET lock old");
        quorum.isolate(primary);
        quorum.elect(follower);
        follower.connect().run("DEL lock");

        client.send("GET lock");
        world.advance(3000);

        assertThat(client.replies()).isEmpty();
        assertThat(client.isClosed()).isTrue();
    }

    @Test
    void aDumpShowsNothingThatIsUndone() throws Exception {
        quorum.isolate(primary);
        primary.connect().send("SET lock mine");
        client.send("BGSAVE");
        world.advance(3000);

        assertThat(primary.connect().info()).containsEntry("rdb_bgsave_in_progress", "0");
        assertThat(primary.disk().info("dump.rdb")).isNull();
        follower.connect().expect("SAVE", "OK");
        assertThat(follower.disk().info("dump.rdb")).isNotNull();
    }

    @Test
    void writesWaitUnreadWhileMuchIsUncommitted() {
        quorum.holdCommits();
        client.sendWords("SET", "large", new byte[9 << 20]);
        world.settle();
        TestClient next = primary.connect().send("SET small 1");
        world.settle();

        assertThat(primary.engine().keyspace().database(0).counts().live()).isEqualTo(1);
        quorum.releaseCommits();
        assertThat(next.replies()).containsExactly("OK");
        follower.connect().expect("STRLEN large", 9 << 20);
    }

    @Test
    void waitCountsTheMembersThatHaveTheWrite() {
        client.run("SET a 1").expect("WAIT 2 0", 2).expect("WAITAOF 1 2 0", List.of(1, 2));

        quorum.isolate(other);
        client.run("SET a 2").send("WAIT 2 200");
        world.advance(300);

        assertThat(client.replies()).containsExactly(1L);
    }
}
