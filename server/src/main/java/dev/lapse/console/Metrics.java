package dev.lapse.console;

import dev.lapse.command.stream.FeedTrimmer;
import dev.lapse.console.Exposition.Buckets;
import dev.lapse.console.Exposition.Gauge;
import dev.lapse.console.Figures.Keys;
import dev.lapse.engine.report.Version;
import dev.lapse.replication.ReplicationStatus;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** {@code /metrics}: the names and meanings. */
final class Metrics {
    private static final Buckets LAG_BUCKETS =
            new Buckets(TimeUnit.MILLISECONDS, List.of(1, 5, 10, 50, 100, 500, 1000, 5000, 30_000, 300_000));

    private final Exposition page = new Exposition();

    private Metrics() {}

    static Response of(Figures figures) {
        return new Response(HttpResponseStatus.OK, PrometheusTextFormatWriter.CONTENT_TYPE, out -> {
            Metrics metrics = new Metrics();
            metrics.addServer(figures.server());
            metrics.addMemory(figures.memory());
            metrics.addActivity(figures.activity());
            if (figures.server().readiness() != Readiness.LOADING) {
                metrics.addDatabases(figures.databases());
                metrics.addPrefixes(figures.databases());
                metrics.addHeldFeeds(figures.memory().feedHolders());
            }
            metrics.addReplication(figures.replication());
            if (figures.quorum() != null) {
                new QuorumMetrics(metrics.page, figures.quorum()).add();
            }
            if (figures.cluster() != null) {
                figures.cluster().addTo(metrics.page);
            }
            metrics.page.writeTo(out);
        });
    }

    private void addServer(Figures.Server server) {
        page.gauge("lapse_build_info", "The version and the expiry mode, as labels.")
                .set(1, "version", Version.LAPSE, "expiry_mode", server.expiryMode());
        page.gauge("lapse_uptime_seconds", "Time since the server started.").set(seconds(server.uptimeMillis()));
        page.gauge("lapse_is_primary", "1 on a primary and 0 on a replica.").set(server.primary());
        page.gauge("lapse_ready", "1 if /readyz succeeds.").set(server.readiness() == Readiness.READY);
        page.gauge("lapse_disk_failing", "1 while writes are refused because they cannot be saved.")
                .set(server.diskFailing());
    }

    private void addMemory(Figures.Memory memory) {
        page.gauge("lapse_memory_used_bytes", "Memory held by data, indexes and buffers.")
                .set(memory.usedBytes());
        page.gauge("lapse_memory_counted_bytes", "The part of the used memory that counts against maxmemory.")
                .set(memory.countedBytes());
        page.gauge("lapse_memory_max_bytes", "maxmemory, or 0 if there is no limit.")
                .set(memory.maxBytes());
    }

    private void addActivity(Figures.Activity activity) {
        page.gauge("lapse_connected_clients", "Open connections, without replicas.")
                .set(activity.clients());
        page.counter("lapse_commands", "Commands run.", activity.commands());
        page.counter("lapse_expired_keys", "Keys removed for being past their deadline.", activity.expiredKeys());
        page.counter("lapse_evicted_keys", "Live keys removed to free memory.", activity.evictedKeys());
        page.histogramInSeconds(
                "lapse_expiry_lag_seconds",
                "Time from a key's deadline to its removal.",
                activity.expiryLagMillis(),
                LAG_BUCKETS);
    }

    private void addDatabases(List<Keys> databases) {
        Gauge live = page.gauge("lapse_live_keys", "Keys that a read would find.");
        Gauge ghosts = page.gauge("lapse_ghost_keys", "Keys that are past their deadline and still stored.");
        Gauge ghostBytes = page.gauge("lapse_ghost_bytes", "Memory held by ghosts.");
        Gauge oldest = page.gauge("lapse_oldest_ghost_age_seconds", "How long the oldest ghost has been dead.");
        Gauge expiring = page.gauge("lapse_expiring_keys", "Live keys that die within this time unless renewed.");
        for (Keys keys : databases) {
            String db = Integer.toString(keys.database());
            live.set(keys.all().live(), "db", db);
            ghosts.set(keys.all().ghosts(), "db", db);
            ghostBytes.set(keys.ghostBytes(), "db", db);
            oldest.set(seconds(keys.oldestGhostAgeMillis()), "db", db);
            expiring.set(keys.all().dyingInMinute(), "db", db, "within", "1m");
            expiring.set(keys.all().dyingInHour(), "db", db, "within", "1h");
        }
    }

    private void addPrefixes(List<Keys> databases) {
        Gauge live = page.gauge("lapse_prefix_live_keys", "Live keys under a counted prefix.");
        Gauge ghosts = page.gauge("lapse_prefix_ghost_keys", "Ghosts under a counted prefix.");
        for (Keys keys : databases) {
            keys.byPrefix().forEach((prefix, tally) -> {
                String[] labels = {"db", Integer.toString(keys.database()), "prefix", Text.of(prefix)};
                live.set(tally.live(), labels);
                ghosts.set(tally.ghosts(), labels);
            });
        }
    }

    private void addHeldFeeds(List<FeedTrimmer.Holder> holders) {
        Gauge held = page.gauge(
                "lapse_expiry_feed_held_bytes",
                "The size of an expiry feed that a consumer group keeps past its limit.");
        for (FeedTrimmer.Holder holder : holders) {
            String db = Integer.toString(holder.database());
            held.set(holder.bytes(), "db", db, "group", Text.shortened(holder.group()));
        }
    }

    private void addReplication(ReplicationStatus status) {

        page.gauge("lapse_replication_offset_bytes", "The position in the replication stream.")
                .set(status.offset());
        page.gauge("lapse_clock_offset_seconds", "What is added to this machine's clock to keep the primary's time.")
                .set(seconds(status.clockOffsetMillis()));
        page.gauge("lapse_clock_source", "Whose time this node keeps, as a label.")
                .set(1, "source", status.clockSource());
        addReplicas(status.replicas());
        ReplicationStatus.Link link = status.link();
        if (link != null) {
            addLink(link);
        }
    }

    private void addReplicas(List<ReplicationStatus.Follower> replicas) {
        List<ReplicationStatus.Follower> online =
                replicas.stream().filter(ReplicationStatus.Follower::online).toList();
        page.gauge("lapse_online_replicas", "Replicas that are past their first sync.")
                .set(online.size());
        Gauge bytes = page.gauge("lapse_replica_lag_bytes", "Bytes that a replica has not acknowledged.");
        Gauge seconds = page.gauge("lapse_replica_lag_seconds", "Time since a replica last acknowledged.");
        for (ReplicationStatus.Follower replica : online) {
            bytes.set(replica.lagBytes(), "replica", replica.address().toString());
            seconds.set(replica.lagSeconds(), "replica", replica.address().toString());
        }
    }

    private void addLink(ReplicationStatus.Link link) {
        page.gauge("lapse_link_up", "1 while this replica follows its primary.").set(link.up());
        page.gauge("lapse_link_stopped", "1 if this replica met something that it cannot apply.")
                .set(link.stopCause() != null);
        page.gauge("lapse_link_unapplied_bytes", "Bytes that have arrived from the primary and are not applied yet.")
                .set(link.unappliedBytes());
        page.gauge("lapse_link_stale", "1 if this replica has not known for 3 seconds that it has all its primary has.")
                .set(link.staleCause() != null);
        page.gauge("lapse_link_staleness_seconds", "Time since this replica last knew that it had all its primary had.")
                .set(seconds(link.stalenessMillis()));
        if (link.up()) {
            page.gauge("lapse_link_silent_seconds", "Time since the primary was last heard.")
                    .set(link.silentSeconds());
        }
    }

    private static double seconds(long millis) {
        return (double) millis / 1000;
    }
}
