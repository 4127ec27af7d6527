package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FollowerTest extends ThreeMembers {
    FollowerTest() {
        super("--counted-prefixes", "job:", "--notify-keyspace-events", "Ex", "--expiry-feed-prefixes", "job:");
    }

    @Test
    void readsHaveEveryAcknowledgedWrite() {
        client.run("SET job:1 worker EX 30", "SELECT 3", "HSET h f v");

        follower.connect()
                .expect("GET job:1", "worker")
                .expect("KEYCOUNT job:", 1)
                .run("SELECT 3")
                .expect("HGET h f", "v");
    }

    @Test
    void writesAreRefused() {
        TestClient reader = follower.connect();
        for (String write :
                List.of("SET k v", "PUBLISH c m", "ACL SETUSER u on", "EVAL \"return redis.call('SET','k','v')\" 0")) {
            reader.expectError(write, "READONLY");
        }
    }

    @Test
    void oneThatIsCutOffSaysSoWithinThreeSeconds() {
        client.run("SET lock old");
        quorum.isolate(follower);
        client.run("DEL lock");
        TestClient reader = follower.connect().send("GET lock").send("DBSIZE");

        world.advance(3000);

        assertThat(reader.replies())
                .hasSize(2)
                .allSatisfy(reply -> assertThat(reply).asString().contains("MASTERDOWN", "majority"));
        reader.expect("PING", "PONG");
        assertThat(reader.info()).containsEntry("master_link_status", "down").doesNotContainKey("db0");
        quorum.heal();
        world.advance(100);
        reader.expect("GET lock", null);
    }

    @Test
    void timeToLiveCountsDownBetweenEntries() {
        client.run("SET lock mine PX 5000");
        quorum.holdCommits();
        world.advance(600);

        assertThat((Long) follower.connect().call("PTTL lock")).isBetween(4400L, 4402L);
    }

    @Test
    void aLockWhoseRenewalIsOnItsWayIsNotShownAsFree() {
        client.run("SET job:1 mine PX 500", "HSET h f v g w", "HPEXPIRE h 400 FIELDS 1 f");
        quorum.holdCommits();
        client.send("PEXPIRE job:1 9000").send("HPEXPIRE h 9000 FIELDS 1 f");
        world.advance(1000);

        follower.connect()
                .expect("GET job:1", "mine")
                .expect("KEYCOUNT job:", 1)
                .expect("HLEN h", 2);
    }

    @Test
    void aKeyThatThePrimaryCountsAsDeadIsDeadEverywhere() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET job:1 mine PX 50");
        world.advance(100);

        client.expect("DBSIZE", 0);
        follower.connect().expect("DBSIZE", 0);
    }

    @Test
    void messagesExpiriesAndFunctionsReachEveryMember() {
        TestClient subscriber = follower.connect().run("SUBSCRIBE news", "SUBSCRIBE __keyevent@0__:expired");
        client.run("PUBLISH news hello", "SET job:1 mine PX 50");
        client.callWords(
                "FUNCTION",
                "LOAD",
                "#!lua name=lib\nredis.register_function{function_name='one', callback=function() return 1 end, flags={'no-writes'}}");
        world.advance(100);

        assertThat(subscriber.replies())
                .containsExactly(
                        List.of("message", "news", "hello"), List.of("message", "__keyevent@0__:expired", "job:1"));
        other.connect().expect("FCALL_RO one 0", 1).expect("XLEN __expired__", 1);
    }

    @Test
    void aMemberThatRestartsDoesNotPublishOldMessagesAgain() {
        client.run("PUBLISH news old");
        quorum.isolate(follower);
        restart(follower);
        TestClient subscriber = follower.connect().run("SUBSCRIBE news");
        quorum.heal();
        world.advance(100);

        client.run("PUBLISH news new");

        assertThat(subscriber.replies()).containsExactly(List.of("message", "news", "new"));
    }

    @Test
    void aSubscriberIsClosedIfItsMemberCaughtUpPastAMessage() {
        quorum.isolate(follower);
        restart(follower);
        TestClient subscriber = follower.connect().run("SUBSCRIBE news");
        client.run("PUBLISH news missed");

        quorum.heal();
        world.advance(100);

        assertThat(subscriber.isClosed()).isTrue();
    }

    @Test
    void rolesReadAsInRedis() {
        client.run("SET k v");
        world.advance(1500);
        long offset = Long.parseLong(client.info().get("master_repl_offset"));

        assertThat(client.info())
                .containsEntry("connected_slaves", "2")
                .containsEntry(
                        "slave0", "ip=127.0.0.1,port=" + follower.port() + ",state=online,offset=" + offset + ",lag=0");
        follower.connect().expect("ROLE", List.of("slave", "127.0.0.1", primary.port(), "connected", offset));
        assertThat(follower.connect().info())
                .containsEntry("master_replid", client.info().get("master_replid"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        REPLICAOF NO ONE | 'replicaof'
        FAILOVER | 'failover'
        BGREWRITEAOF | 'bgrewriteaof'
        DEBUG RELOAD | reload
        EVAL "redis.set_repl(redis.REPL_NONE)" 0 | redis.set_repl
        CONFIG SET replica-read-only no | replica-read-only no
        CONFIG SET expiry-mode redis-7.4 | expiry-mode redis-7.4
        CONFIG SET min-replicas-to-write 1 | min-replicas-to-write 1
        CONFIG SET appendonly yes | appendonly
        """)
    void whatWouldLetMembersDifferIsRefusedByName(String command, String name) {
        assertThat(client.call(command))
                .isInstanceOf(Resp.Failure.class)
                .asString()
                .contains(name, "quorum");
    }
}
