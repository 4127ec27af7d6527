package dev.lapse.bench.scenario;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Every row, by name, in the order of the table. */
public final class Catalog {
    private Catalog() {}

    public static Map<String, Scenario> rows() {
        Map<String, Scenario> rows = new LinkedHashMap<>();
        rows.put("set", new StringSpeed("SET with a TTL, pipeline 32", Locks.SET, Locks.PIPELINE, 2.3, "no"));
        rows.put("get", new StringSpeed("GET, pipeline 32", Locks.GET, Locks.PIPELINE, 1.7, "no"));
        rows.put("logged", new StringSpeed("SET with the log on", Locks.SET, Locks.PIPELINE, 2.3, "yes"));
        rows.put("unpipelined", new StringSpeed("SET without pipelining", Locks.SET, 1, 1, "no"));
        rows.put("memory", new Memory());
        rows.put("snapshot", new Snapshot());
        rows.put("expiry-lag", new ExpiryLag());
        rows.put("expiry-burst", new ExpiryBurst());
        CollectionSpeed.all().forEach((name, scenario) -> rows.put("collection-" + name, scenario));
        rows.put("latency-steady", new Latency(false));
        rows.put("latency-growing", new Latency(true));
        rows.put("recovery", new Recovery());
        rows.put("script", new LockScript());
        rows.put("computing", new ComputingScripts());
        rows.put("tls", new TlsSpeed());
        rows.put("bullmq", new BullMqJobs());
        rows.put("redisson", new RedissonLocks());
        rows.put("counts", new Counts());
        rows.put("startup", new Startup());
        rows.put("ttl-mix", new TtlMix());
        rows.put("replica", new ReplicatedSpeed());
        for (Jobs queue : Jobs.values()) {
            rows.put("large-" + queue.name().toLowerCase(Locale.ROOT), new LargeQueue(queue));
        }
        rows.put("sessions", new Sessions());
        rows.put("full-cache", new FullCache());
        rows.put("full-drain", new FullDrain());
        rows.put("quorum-locks", new QuorumLocks(50));
        rows.put("quorum-lock-time", new QuorumLocks(1));
        rows.put("quorum-set", new QuorumWrites());
        rows.put("quorum-get", new QuorumReads());
        rows.put("quorum-failover", new QuorumFailover());
        rows.put("cluster-move", new ClusterMove());
        rows.put("cluster-two", new ClusterSpeed(2));
        rows.put("cluster-three", new ClusterSpeed(3));
        return rows;
    }
}
