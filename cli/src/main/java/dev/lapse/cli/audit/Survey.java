package dev.lapse.cli.audit;

import static java.util.Objects.requireNonNull;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Audits running servers: finds the nodes, watches them for a moment, and counts each in the best way allowed. */
final class Survey {
    static final long WATCH_MILLIS = 1000;
    private static final String LOOK_CLOSER = "Use --snapshot or --scan-primary, or audit an RDB file.";

    /** The sweeper's estimate is a moving average of rounds of 20 keys, and is worth about this many random samples. */
    private static final int SWEEPER_SAMPLES = 800;

    private final Settings settings;
    private final Progress progress;
    private final List<String> gaps = new ArrayList<>();
    private final Map<Node, Census> counted = new LinkedHashMap<>();

    Survey(Settings settings, Progress progress) {
        this.settings = settings;
        this.progress = progress;
    }

    Report run(List<Address> given) throws InterruptedException {
        Optional<Shards> cluster = settings.oneShard ? Optional.empty() : Shards.discover(given, gaps);
        List<Node> nodes = cluster.map(
                        shards -> shards.found().stream().flatMap(List::stream).toList())
                .orElseGet(() -> Topology.discover(given, gaps));
        watch(nodes);
        // Replicas go first: a primary may be judged by them, and scanning it deletes their ghosts too.
        for (int i = nodes.size() - 1; i >= 0; i--) {
            counted.put(nodes.get(i), count(nodes.get(i)));
        }
        List<Report.Entry> entries = new ArrayList<>();
        List<Finding> findings = new ArrayList<>();
        for (Node node : nodes) {
            Census census = counted.getOrDefault(node, Census.of(node.later));
            String role = node.isReplica() ? "replica" : "primary";
            entries.add(new Report.Entry(node.address.toString(), role, node.later.product(), census));
            findings.addAll(Diagnosis.of(node, census, settings.maxGhosts));
            if (census.ghosts() == null && !node.isReplica()) {
                gaps.add("The ghosts of " + node.address + " are unknown: it has no replica that is in step, and its"
                        + " sweeper gives no estimate. " + LOOK_CLOSER);
            }
        }
        return new Report(entries, cluster.map(this::total).orElse(null), findings, gaps);
    }

    /** Each shard counts once, by its primary, or by a replica if that cannot be reached. */
    private Report.Total total(Shards shards) {
        List<Census> parts = shards.found().stream()
                .map(nodes -> requireNonNull(counted.get(nodes.get(0))))
                .toList();
        String method = parts.size() == shards.size()
                ? "Each shard counts once, without its replicas' copies."
                : "Incomplete: these are the keys of " + parts.size() + " of the shards.";
        return new Report.Total(shards.size(), parts.size(), Census.sum(parts, method));
    }

    private void watch(List<Node> nodes) throws InterruptedException {
        progress.begin("Watching " + nodes.size() + (nodes.size() == 1 ? " node" : " nodes") + " for a second");
        Thread.sleep(WATCH_MILLIS);
        for (Node node : nodes) {
            try (Wire wire = Wire.open(node.address)) {
                node.later = wire.info();
                node.clock = Node.readClock(wire);
            } catch (WireException e) {
                if (!e.isRefusal()) {
                    throw e;
                }
                gaps.add("Could not compare clocks: " + e.getMessage() + ".");
            }
        }
    }

    private Census count(Node node) throws InterruptedException {
        try (Wire wire = Wire.open(node.address)) {
            if (settings.snapshot && Versions.savesGhosts(node.later.text("redis_version"))) {
                return fetchSnapshot(wire);
            }
            if (node.isReplica() || settings.scanPrimary) {
                return new Scan(wire, settings, progress).run();
            }
            return withoutTouching(node, wire.info());
        } catch (WireException | IOException e) {
            gaps.add("Could not count the keys of " + node.address + ": " + e.getMessage() + ".");
            return Census.of(node.later);
        }
    }

    private Census fetchSnapshot(Wire wire) throws IOException {
        progress.begin("Reading a snapshot of " + wire.address());
        long nowMillis = wire.timeMicros() / 1000;
        Info info = wire.info();
        Census census = Snapshot.read(SyncStream.request(wire), nowMillis, settings, progress)
                .census();
        return info.isLapse() ? Census.of(info).withBreakdown(census.breakdown()) : census;
    }

    private Census withoutTouching(Node primary, Info info) {
        Census census = Census.of(info);
        if (census.ghosts() != null) {
            return census;
        }
        for (Map.Entry<Node, Census> entry : counted.entrySet()) {
            Node replica = entry.getKey();
            Figure ghosts = entry.getValue().ghosts();
            if (primary.equals(replica.upstream) && replica.mirrorsUpstream() && ghosts != null) {
                return census.withGhosts(
                        Figure.estimate((double) ghosts.value(), (double) ghosts.margin()),
                        "Not scanned. It has the ghosts of " + replica.address + ", which is in step with it.");
            }
        }
        return sweeperCanTell(primary) ? bySweeper(primary, census, info) : census;
    }

    /**
     * A stopped sweeper leaves its last estimate standing. One that runs keeps changing the average TTL. It has one
     * estimate for all databases, in which a small one weighs as much as a large one.
     */
    private static boolean sweeperCanTell(Node primary) {
        long databases = primary.later.numbered("db").values().stream()
                .filter(db -> db.number("expires") > 0)
                .count();
        return primary.later.has("expired_stale_perc")
                && databases == 1
                && primary.later.keyspaceTotal("avg_ttl") != primary.earlier.keyspaceTotal("avg_ttl");
    }

    private Census bySweeper(Node primary, Census census, Info info) {
        double share = Double.parseDouble(info.text("expired_stale_perc")) / 100;
        double error =
                Sum.STANDARD_ERRORS * Math.sqrt(Math.max(share, 1.0 / SWEEPER_SAMPLES) * (1 - share) / SWEEPER_SAMPLES);
        Figure ghosts = Figure.estimate(share * census.withDeadline(), error * census.withDeadline());
        long tolerated = Diagnosis.toleratedGhosts(primary, settings.maxGhosts);
        if (ghosts.floor() <= tolerated && ghosts.value() + ghosts.margin() > tolerated) {
            gaps.add("The sweeper of " + primary.address + " samples too few keys to tell whether ghosts linger. "
                    + LOOK_CLOSER);
        }
        return census.withGhosts(
                ghosts, "Not scanned. Scaled up from the share of dead keys in its sweeper's own samples.");
    }
}
