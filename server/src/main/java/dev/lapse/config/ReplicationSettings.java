package dev.lapse.config;

import static dev.lapse.config.Syntaxes.BINARY;
import static dev.lapse.config.Syntaxes.COUNT;
import static dev.lapse.config.Syntaxes.NATURAL;
import static dev.lapse.config.Syntaxes.POSITIVE;
import static dev.lapse.config.Syntaxes.TCP_PORT;
import static dev.lapse.config.Syntaxes.TEXT;
import static dev.lapse.config.Syntaxes.YES_NO;
import static dev.lapse.config.Syntaxes.sizeFrom;
import static dev.lapse.config.Trait.FIXED;
import static dev.lapse.config.Trait.SENSITIVE;

import dev.lapse.bytes.Bytes;
import java.util.Optional;

/** Following a primary, and being followed. */
public final class ReplicationSettings {
    static final Section SECTION = new Section(3, "Replication");

    /** Whoever changes the server's role sets this too, for {@code CONFIG GET} and {@code CONFIG REWRITE}. */
    public static final Setting<Optional<PrimaryAddress>> REPLICAOF = SECTION.add(
            "replicaof slaveof",
            new PrimaryAddress.HostAndPort(),
            Optional.empty(),
            "The primary to follow. The `REPLICAOF` command changes it.",
            FIXED);

    public static final Setting<String> MASTERUSER =
            SECTION.add("masteruser primaryuser", TEXT, "", "The user that a replica logs in as.", SENSITIVE);
    public static final Setting<Bytes> MASTERAUTH = SECTION.add(
            "masterauth primaryauth", BINARY, Bytes.EMPTY, "The password that a replica gives its primary.", SENSITIVE);
    public static final Setting<Boolean> REPLICA_READ_ONLY =
            SECTION.add("replica-read-only slave-read-only", YES_NO, true, "A replica refuses its clients' writes.");
    public static final Setting<Boolean> REPLICA_SERVE_STALE_DATA = SECTION.add(
            "replica-serve-stale-data slave-serve-stale-data",
            YES_NO,
            true,
            "A replica answers reads while it is stale or its link is down.");
    public static final Setting<Integer> REPLICA_PRIORITY = SECTION.add(
            "replica-priority slave-priority", NATURAL, 100, "Sentinel promotes the lowest first, and never 0.");
    public static final Setting<Boolean> REPLICA_ANNOUNCED =
            SECTION.add("replica-announced", YES_NO, true, "Sentinel tells its clients of this replica.");
    public static final Setting<String> REPLICA_ANNOUNCE_IP = SECTION.add(
            "replica-announce-ip slave-announce-ip", TEXT, "", "The address that the primary lists for this replica.");
    public static final Setting<Integer> REPLICA_ANNOUNCE_PORT = SECTION.add(
            "replica-announce-port slave-announce-port",
            TCP_PORT,
            0,
            "The port that the primary lists; 0 is the real one.");
    public static final Setting<Integer> REPL_TIMEOUT =
            SECTION.add("repl-timeout", POSITIVE, 60, "Seconds of silence after which either end drops the link.");
    public static final Setting<Integer> REPL_PING_REPLICA_PERIOD = SECTION.add(
            "repl-ping-replica-period repl-ping-slave-period", POSITIVE, 10, "Seconds between a primary's pings.");
    public static final Setting<Long> REPL_BACKLOG_SIZE = SECTION.add(
            "repl-backlog-size", sizeFrom(1), 1L << 20, "How much of the stream is kept for replicas that reconnect.");
    public static final Setting<Long> REPL_BACKLOG_TTL = SECTION.add(
            "repl-backlog-ttl",
            COUNT,
            3600L,
            "Seconds that a primary without replicas keeps its backlog; 0 is for ever.");
    public static final Setting<Integer> MIN_REPLICAS_TO_WRITE = SECTION.add(
            "min-replicas-to-write min-slaves-to-write",
            NATURAL,
            0,
            "A primary with fewer current replicas refuses writes.");
    public static final Setting<Integer> MIN_REPLICAS_MAX_LAG = SECTION.add(
            "min-replicas-max-lag min-slaves-max-lag",
            NATURAL,
            10,
            "Seconds since its last acknowledgement for which a replica is current.");

    private ReplicationSettings() {}
}
