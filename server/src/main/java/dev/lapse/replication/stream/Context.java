package dev.lapse.replication.stream;

import dev.lapse.config.ReplicationSettings;
import dev.lapse.config.Setting;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.keyspace.Role;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.persistence.Persistence;
import dev.lapse.persistence.snapshot.Spools;
import java.util.concurrent.TimeUnit;

/** What both ends of replication work with, on one node. */
public record Context(Engine engine, Persistence persistence, History history, Spools spools, ReplicationStats stats) {
    public static Context of(Engine engine, Persistence persistence) {

        return new Context(
                engine,
                persistence,
                new History(engine.keyspace(), engine.host(), engine.config()),
                persistence.spools(),
                new ReplicationStats());
    }

    public Role role() {
        return engine.keyspace().role();
    }

    public <T> T setting(Setting<T> setting) {
        return engine.config().get(setting);
    }

    public long nanos() {
        return engine.host().clock().nanos();
    }

    public long secondsSince(long nanos) {
        return TimeUnit.NANOSECONDS.toSeconds(nanos() - nanos);
    }

    /** Whether a peer that last gave a sign of life at this moment is to be given up. */
    public boolean hasTimedOut(long heardNanos) {
        return secondsSince(heardNanos) > setting(ReplicationSettings.REPL_TIMEOUT);
    }

    /** Has the backlog counted, and INFO tell of it and of the traffic. */
    public void report() {
        engine.info().add(Info.Section.MEMORY, this::describeMemory);
        engine.info().add(Info.Section.STATS, this::describeStats);
        engine.budget().countBuffers(history.backlog()::memoryBytes);
        engine.stats().onReset(stats::reset);
    }

    private void describeStats(Info.Fields fields) {
        stats.describe(fields);
        fields.add("slave_expires_tracked_keys", engine.keyspace().total(ReportedCounts::expiringLocally));
    }

    private void describeMemory(Info.Fields fields) {
        long bytes = history.backlog().memoryBytes();
        fields.add("mem_replication_backlog", Math.min(bytes, setting(ReplicationSettings.REPL_BACKLOG_SIZE)))
                .add("mem_total_replication_buffers", bytes);
    }
}
