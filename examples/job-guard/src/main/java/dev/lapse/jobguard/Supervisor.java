package dev.lapse.jobguard;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.XReadGroupParams;
import redis.clients.jedis.resps.StreamEntry;

/** Workers release their locks, so one that expires had a worker that stopped. This puts its job back. */
final class Supervisor {
    private static final String FEED = "__expired__";
    private static final String GROUP = "requeue";
    private static final StreamEntryID START = new StreamEntryID();

    /** Acknowledging and requeuing are one step, so that a job is neither lost nor requeued twice. */
    private static final String REQUEUE = """
            if redis.call('XACK', KEYS[1], ARGV[1], ARGV[2]) == 0 then return 0 end
            redis.call('ZADD', KEYS[2], 0, ARGV[3])
            return 1
            """;

    private final UnifiedJedis quorum;
    private final Consumer<String> report;

    Supervisor(UnifiedJedis quorum, Consumer<String> report) {
        this.quorum = quorum;
        this.report = report;
        try {
            quorum.xgroupCreate(FEED, GROUP, START, true);
        } catch (JedisDataException refusal) {
            if (!String.valueOf(refusal.getMessage()).startsWith("BUSYGROUP")) {
                throw refusal;
            }
        }
    }

    /** First what it was given before a crash or a failover and never acknowledged, and then what is new. */
    void requeueExpired() {
        requeueFrom(START);
        requeueFrom(StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY);
    }

    private void requeueFrom(StreamEntryID position) {
        Map<String, List<StreamEntry>> streams = quorum.xreadGroupAsMap(
                GROUP, "supervisor", XReadGroupParams.xReadGroupParams().count(100), Map.of(FEED, position));
        if (streams != null) {
            streams.values().stream().flatMap(List::stream).forEach(this::requeue);
        }
    }

    private void requeue(StreamEntry expiry) {
        String job = Objects.requireNonNull(expiry.getFields().get("key")).substring(Locks.PREFIX.length());
        List<String> arguments = List.of(GROUP, expiry.getID().toString(), job);
        if (quorum.eval(REQUEUE, List.of(FEED, Locks.WAITING), arguments).equals(1L)) {
            report.accept(
                    "the lock of " + expiry.getFields().get("value") + " expired, so job " + job + " is requeued");
        }
    }
}
