package dev.lapse.command.insight;

import dev.lapse.config.Config;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.report.Info.Section;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.query.ReportedCounts;
import org.HdrHistogram.Histogram;

/** The fields of {@code INFO} on keys and their expiry. */
final class KeyspaceInfo {
    private KeyspaceInfo() {}

    static void install(Engine engine) {
        engine.info().add(Section.STATS, fields -> describeLookups(engine.keyspace(), fields));
        engine.info().add(Section.EXPIRY, fields -> describeExpiry(engine.keyspace(), engine.config(), fields));
        engine.info()
                .add(Section.KEYSPACE, fields -> engine.keyspace().databases().forEach(db -> describe(db, fields)));
    }

    private static void describeLookups(Keyspace keyspace, Info.Fields fields) {
        long ghosts = keyspace.total(ReportedCounts::ghosts);
        long mortal = keyspace.total(ReportedCounts::mortal);
        fields.add("expired_subkeys", keyspace.stats().expiredFields)
                .add("expired_keys", keyspace.stats().expiredKeys)
                .add("expired_stale_perc", 100.0 * (double) ghosts / (double) Math.max(1, mortal), 2)
                .add("evicted_keys", keyspace.stats().evictedKeys)
                .add("keyspace_hits", keyspace.stats().hits)
                .add("keyspace_misses", keyspace.stats().misses);
    }

    private static void describeExpiry(Keyspace keyspace, Config config, Info.Fields fields) {
        long oldestMillis = keyspace.databases()
                .mapToLong(db -> db.counts().oldestGhostAgeMillis())
                .max()
                .orElse(0);
        Histogram lag = keyspace.stats().expiryLagMillis;
        fields.add("expiry_mode", config.get(ExpirySettings.EXPIRY_MODE).toString())
                .add("live_keys", keyspace.total(ReportedCounts::live))
                .add("ghost_keys", keyspace.total(ReportedCounts::ghosts))
                .add("ghost_bytes", keyspace.total(ReportedCounts::ghostBytes))
                .add("oldest_ghost_age_ms", oldestMillis)
                .add("expiry_lag_p50_ms", lag.getValueAtPercentile(50))
                .add("expiry_lag_p99_ms", lag.getValueAtPercentile(99))
                .add("expiry_lag_p999_ms", lag.getValueAtPercentile(99.9))
                .add("expiry_lag_max_ms", lag.getMaxValue());
    }

    /** Exactly Redis 7.0's three fields: exporters read them by position. */
    private static void describe(Database db, Info.Fields fields) {
        ReportedCounts counts = db.counts();
        if (counts.reported() > 0) {
            fields.add(
                    "db" + db.index(),
                    "keys=" + counts.reported() + ",expires=" + counts.reportedWithDeadline() + ",avg_ttl="
                            + counts.averageTimeLeftMillis());
        }
    }
}
