package dev.lapse.replication.stream;

import dev.lapse.config.ReplicationSettings;
import dev.lapse.config.Setting;
import dev.lapse.engine.Engine;
import dev.lapse.keyspace.Role;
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
}
