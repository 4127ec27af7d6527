package dev.lapse.command.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EvictionPolicy;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExpiryFeedTest extends NodeTest {
    private static final String ID = (NOW + 11) + "-0";
    private static final String DEADLINE = String.valueOf(NOW + 10);
    private static final String RECORD_JOB =
            "XADD __expired__ " + ID + " key job:1 deadline " + DEADLINE + " type string value ann";

    @BeforeEach
    void feedJobs() {
        node.engine().config().set(ExpirySettings.EXPIRY_FEED_PREFIXES, List.of(Bytes.of("job:")));
    }

    @Test
    void theEntryAndTheDeleteAreOneTransaction() {
        client.run("SET job:1 ann PX 10", "SET other v PX 20", "SET job:2 bob PX 10", "DEL job:2");

        assertThat(effectsOf(() -> world.advance(30)))
                .containsExactly("MULTI", "DEL job:1", RECORD_JOB, "EXEC", "DEL other");
        assertThat(client.info())
                .containsEntry("expiry_feed_status", "active")
                .containsEntry("expiry_feed_entries_added", "1");
    }

    @Test
    void aDeadKeyThatIsOverwrittenIsRecordedWithItsOldValue() {
        client.run("SET job:1 ann PX 10");
        world.jump(11);

        assertThat(effectsOf("SET job:1 bob"))
                .containsExactly("MULTI", "DEL job:1", "SET job:1 bob", RECORD_JOB, "EXEC");
    }

    @Test
    void theEntryFollowsACommandThatDeletesTheFeed() {
        client.run("XADD __expired__ 1 f v", "SET job:1 ann PX 10");
        world.jump(11);

        assertThat(effectsOf("DEL __expired__ job:1"))
                .containsExactly("MULTI", "DEL job:1", "DEL __expired__ job:1", RECORD_JOB, "EXEC");
        client.expect("XLEN __expired__", 1);
    }

    @Test
    void aWaitingConsumerGetsTheExpiriesOfItsOwnDatabase() {
        TestClient consumer = node.connect().run("SELECT 3", "XGROUP CREATE __expired__ g $ MKSTREAM");
        consumer.send("XREADGROUP GROUP g c BLOCK 0 STREAMS __expired__ >");
        client.run("SET job:0 ann PX 5", "SELECT 3", "XADD job:1 * f v", "PEXPIRE job:1 10");

        world.advance(11);

        List<Object> entry = List.of(ID, List.of("key", "job:1", "deadline", DEADLINE, "type", "stream"));
        assertThat(consumer.replies()).containsExactly(List.of(List.of("__expired__", List.of(entry))));
    }

    @Test
    void twoSupervisorsWithTheSameEntryRequeueItsJobOnce() {
        client.run("XGROUP CREATE __expired__ requeue 0 MKSTREAM", "SET job:1 ann PX 10");
        world.advance(11);
        client.run("XREADGROUP GROUP requeue first STREAMS __expired__ >", "XAUTOCLAIM __expired__ requeue second 0 0");
        String requeue = "EVAL \"if redis.call('XACK', KEYS[1], 'requeue', ARGV[1]) == 1 then"
                + " return redis.call('LPUSH', KEYS[2], ARGV[2]) end\" 2 __expired__ queue " + ID + " 1";

        client.run(requeue, requeue).expect("LRANGE queue 0 -1", List.of("1"));
    }

    @Test
    void onlyAValueOfUpTo64KibIsCarried() {
        client.run("SETRANGE job:1 65535 x", "SETRANGE job:2 65536 x", "PEXPIRE job:1 1", "PEXPIRE job:2 2");
        world.advance(3);

        assertThat((List<?>) client.call("XRANGE __expired__ - +"))
                .extracting(entry -> fieldsOf(entry).size() / 2)
                .containsExactly(4, 3);
    }

    @Test
    void theOldestEntriesAreTrimmedAndCounted() {
        node.engine().config().set(ExpirySettings.EXPIRY_FEED_MAX_BYTES, 2000L);
        for (int job = 0; job < 200; job++) {
            client.run("SET job:" + job + " ann PX 10");
        }

        List<String> effects = effectsOf(() -> world.advance(11));

        long kept = (Long) client.call("XLEN __expired__");
        assertThat(kept).isBetween(20L, 60L);
        assertThat(client.info()).containsEntry("expiry_feed_entries_trimmed", String.valueOf(200 - kept));
        assertThat(effects).anyMatch(effect -> effect.startsWith("XADD __expired__ MAXLEN = "));
    }

    @Test
    void expiryGoesOnWhileTheFeedCannotBeWritten() {
        client.run("SET __expired__ mine", "SET job:1 ann PX 10");
        assertThat(effectsOf(() -> world.advance(11))).containsExactly("DEL job:1");
        assertThat(client.expect("GET __expired__", "mine").info()).containsEntry("expiry_feed_status", "wrong-type");

        client.run("DEL __expired__", "XADD __expired__ 18446744073709551615-18446744073709551615 f v");
        client.run("SET job:2 bob PX 10");
        assertThat(effectsOf(() -> world.advance(11))).containsExactly("DEL job:2");
        assertThat(client.info())
                .containsEntry("expiry_feed_status", "out-of-ids")
                .containsEntry("expiry_feed_entries_lost", "2");

        assertThat(client.run("DEL __expired__").info()).containsEntry("expiry_feed_status", "active");
    }

    @Test
    void aFeedThatDiesItselfStartsAfresh() {
        client.run(
                "DEBUG SET-ACTIVE-EXPIRE 0", "XADD __expired__ 1 f v", "PEXPIRE __expired__ 5", "SET job:1 ann PX 10");
        world.advance(11);

        assertThat(effectsOf("GET job:1")).containsExactly("MULTI", "DEL job:1", "DEL __expired__", RECORD_JOB, "EXEC");
    }

    @Test
    void evictionRecordsGhostsAndSparesTheFeed() {
        client.run("SET job:1 ann PX 10", "SET job:2 bob");
        node.engine().config().set(ExpirySettings.MAXMEMORY_POLICY, EvictionPolicy.ALLKEYS_RANDOM);
        client.run("DEBUG SET-ACTIVE-EXPIRE 0");
        world.advance(11);

        node.engine().config().set(ExpirySettings.MAXMEMORY, 1L);
        world.advance(1);

        client.expect("KEYS *", List.of("__expired__")).expect("XLEN __expired__", 1);
    }

    @Test
    void eachExpiryIsRecordedOnceAcrossCrashes() {
        TestNode durable =
                world.startOn(new FakeDisk(node.clock()), "--appendonly", "yes", "--expiry-feed-prefixes", "job:");
        durable.connect().run("SET job:before ann PX 10", "SET job:while-down bob PX 100");
        world.advance(11);

        for (int crash = 0; crash < 2; crash++) {
            durable.crash(durable.disk().afterKill());
            world.advance(100);
            durable.boot();
            world.settle();

            assertThat((List<?>) durable.connect().call("XRANGE __expired__ - +"))
                    .map(entry -> String.valueOf(fieldsOf(entry).get(1)))
                    .containsExactly("job:before", "job:while-down");
        }
    }

    @Test
    void aReplicaWritesNothingUntilItIsPromoted() {
        client.run("SET job:1 ann PX 10");
        node.engine().keyspace().role().follow(new PrimaryAddress("primary", 6379));
        world.advance(11);
        assertThat(client.expect("XLEN __expired__", 0).info()).containsEntry("expiry_feed_status", "inactive");

        node.engine().keyspace().role().lead();

        assertThat(effectsOf(world::settle)).containsExactly("MULTI", "DEL job:1", RECORD_JOB, "EXEC");
    }

    private static List<?> fieldsOf(Object entry) {
        return (List<?>) ((List<?>) entry).get(1);
    }

    @Test
    void nothingIsTrimmedThatAGroupHasYetToAcknowledge() {
        client.run("CONFIG SET expiry-feed-max-bytes 20000", "XGROUP CREATE __expired__ slow 0 MKSTREAM");
        for (int job = 0; job < 500; job++) {
            client.run("SET job:" + job + " " + "v".repeat(1000) + " PX 1");
        }
        world.advance(200);
        client.expect("XLEN __expired__", 500);
        assertThat(client.info().get("expiry_feed_held_db0")).endsWith(",group=\"slow\"");

        client.run("XREADGROUP GROUP slow w STREAMS __expired__ >");
        for (int job = 0; job < 500; job++) {
            client.run("XACK __expired__ slow " + (NOW + 2) + "-" + (job == 100 ? 0 : job));
        }
        assertThat(effectsOf(() -> world.advance(100))).containsExactly("XTRIM __expired__ MAXLEN = 400");

        client.run("XACK __expired__ slow " + (NOW + 2) + "-100");
        world.advance(100);
        assertThat((Long) client.call("XLEN __expired__")).isBetween(10L, 20L);
        assertThat(client.info()).doesNotContainKey("expiry_feed_held_db0");
    }
}
