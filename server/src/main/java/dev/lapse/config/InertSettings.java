package dev.lapse.config;

import static dev.lapse.config.Syntaxes.COUNT;
import static dev.lapse.config.Syntaxes.SIZE;
import static dev.lapse.config.Syntaxes.TEXT;
import static dev.lapse.config.Syntaxes.YES_NO;
import static dev.lapse.config.Syntaxes.oneOf;
import static dev.lapse.config.Trait.FIXED;

import dev.lapse.bytes.Bytes;
import java.util.List;

/**
 * Directives of Redis 6.2 to 8.8 and Valkey up to 9.1 that tune machinery which Lapse does not have. They are checked and
 * remembered, so that existing files and tools work, and nothing reads them.
 */
final class InertSettings {
    static final Section SECTION = new Section(5, "No effect");

    private static final String ENCODINGS = "Lapse has its own encodings.";
    private static final String MEMORY = "Lapse compacts and frees its memory in slices, in its own way.";
    private static final String LOOP = "Lapse has its own event loop.";
    private static final String FILES =
            "Lapse does not fork, always checks what it reads, and starts a log from a snapshot.";
    private static final String SYNC = "Lapse has one way to sync a replica, and to stop when it cannot follow.";
    private static final String PROCESS =
            "Lapse stays in the foreground and leaves its process to the service manager.";
    private static final String LOGGING = "Lapse logs to the console or to `logfile`, in one format.";
    private static final String ABSENT = "These tune features that Lapse does not have.";

    static {
        encodings();
        memory();
        eventLoop();
        files();
        sync();
        process();
        logging();
        absentFeatures();
        slotMigration();
    }

    private InertSettings() {}

    private static void encodings() {
        each(
                COUNT,
                512L,
                ENCODINGS,
                "hash-max-listpack-entries hash-max-ziplist-entries",
                "set-max-intset-entries",
                "list-max-ziplist-entries");
        each(COUNT, 128L, ENCODINGS, "set-max-listpack-entries", "zset-max-listpack-entries zset-max-ziplist-entries");
        each(
                SIZE,
                64L,
                ENCODINGS,
                "hash-max-listpack-value hash-max-ziplist-value",
                "set-max-listpack-value",
                "zset-max-listpack-value zset-max-ziplist-value",
                "list-max-ziplist-value");
        each(Syntaxes.atLeast(Integer.MIN_VALUE), -2L, ENCODINGS, "list-max-listpack-size list-max-ziplist-size");
        each(COUNT, 0L, ENCODINGS, "list-compress-depth");
        each(TEXT, "", ENCODINGS, "hash-seed");
    }

    private static void memory() {
        each(
                YES_NO,
                false,
                MEMORY,
                "activedefrag",
                "lazyfree-lazy-user-del",
                "lazyfree-lazy-user-flush",
                "replica-lazy-flush slave-lazy-flush");
        each(YES_NO, true, MEMORY, "activerehashing", "jemalloc-bg-thread", "disable-thp");
        each(SIZE, 100L << 20, MEMORY, "active-defrag-ignore-bytes");
        each(COUNT, 1L, MEMORY, "active-defrag-cycle-min");
        each(COUNT, 25L, MEMORY, "active-defrag-cycle-max");
        each(COUNT, 10L, MEMORY, "active-defrag-threshold-lower", "maxmemory-eviction-tenacity");
        each(COUNT, 100L, MEMORY, "active-defrag-threshold-upper");
        each(COUNT, 500L, MEMORY, "active-defrag-cycle-us");
        each(COUNT, 1000L, MEMORY, "active-defrag-max-scan-fields");
    }

    private static void eventLoop() {
        each(COUNT, 1L, LOOP, "io-threads", "max-new-tls-connections-per-cycle");
        each(YES_NO, false, LOOP, "io-threads-do-reads", "io-threads-always-active", "mptcp", "repl-mptcp");
        each(COUNT, 7L, LOOP, "min-io-threads-avoid-copy-reply");
        each(COUNT, 16_384L, LOOP, "min-string-size-avoid-copy-reply");
        each(COUNT, 65_536L, LOOP, "min-string-size-avoid-copy-reply-threaded");
        each(YES_NO, true, LOOP, "dynamic-hz");
        each(COUNT, 2L, LOOP, "events-per-io-thread");
        each(COUNT, 10L, LOOP, "max-new-connections-per-cycle");
        each(COUNT, 16L, LOOP, "prefetch-batch-max-size", "lookahead");
        each(COUNT, 0L, LOOP, "watchdog-period");
        each(SIZE, 2L << 20, LOOP, "loading-process-events-interval-bytes");
    }

    private static void files() {
        each(
                YES_NO,
                true,
                FILES,
                "rdbchecksum",
                "rdb-save-incremental-fsync",
                "aof-rewrite-incremental-fsync",
                "aof-use-rdb-preamble");
        each(YES_NO, false, FILES, "no-appendfsync-on-rewrite", "aof-timestamp-enabled", "aof-disable-auto-gc");
        each(oneOf("strict relaxed"), "strict", FILES, "rdb-version-check");
        each(COUNT, 0L, FILES, "aof-load-corrupt-tail-max-size");
        each(oneOf("no yes clients"), "no", FILES, "sanitize-dump-payload");
        each(Syntaxes.atLeast(Integer.MIN_VALUE), 0L, FILES, "rdb-key-save-delay", "key-load-delay");
    }

    private static void sync() {
        each(YES_NO, true, SYNC, "repl-diskless-sync", "lua-replicate-commands", "repl-rdb-channel");
        each(SIZE, 0L, SYNC, "replica-full-sync-buffer-limit");
        each(
                YES_NO,
                false,
                SYNC,
                "repl-disable-tcp-nodelay",
                "rdb-del-sync-files",
                "dual-channel-replication-enabled",
                "replica-ignore-disk-write-errors");
        each(COUNT, 5L, SYNC, "repl-diskless-sync-delay");
        each(COUNT, 0L, SYNC, "repl-diskless-sync-max-replicas");
        each(oneOf("disabled on-empty-db swapdb flushdb flush-before-load"), "disabled", SYNC, "repl-diskless-load");
        each(oneOf("ignore panic panic-on-replicas"), "ignore", SYNC, "propagation-error-behavior");
    }

    private static void process() {
        SECTION.add("daemonize", YES_NO, false, PROCESS, FIXED);
        SECTION.add("supervised", oneOf("upstart systemd auto no"), "no", PROCESS, FIXED);
        each(YES_NO, true, PROCESS, "set-proc-title");
        each(TEXT, "{title} {listen-addr} {server-mode}", PROCESS, "proc-title-template");
        each(oneOf("no yes relative absolute"), "no", PROCESS, "oom-score-adj");
        each(
                new ListSyntax<>(Syntaxes.integer(-2000, 2000), 0, "three numbers"),
                List.of(0, 200, 800),
                PROCESS,
                "oom-score-adj-values");
        each(
                TEXT,
                "",
                PROCESS,
                "server-cpulist server_cpulist",
                "bio-cpulist bio_cpulist",
                "aof-rewrite-cpulist aof_rewrite_cpulist",
                "bgsave-cpulist bgsave_cpulist",
                "locale-collate");
    }

    private static void logging() {
        each(
                YES_NO,
                false,
                LOGGING,
                "always-show-logo",
                "syslog-enabled",
                "hide-user-data-from-log",
                "use-exit-on-panic",
                "enable-debug-assert");
        each(YES_NO, true, LOGGING, "crash-log-enabled", "crash-memcheck-enabled");
        each(oneOf("legacy logfmt json"), "legacy", LOGGING, "log-format");
        each(oneOf("legacy iso8601 milliseconds"), "legacy", LOGGING, "log-timestamp-format");
        each(TEXT, "redis", LOGGING, "syslog-ident");
        each(TEXT, "local0", LOGGING, "syslog-facility");
        each(TEXT, "", LOGGING, "ignore-warnings", "debug-context");
    }

    private static void absentFeatures() {

        unsupported("gopher-enabled", YES_NO, false, "Lapse does not serve Gopher");
        unsupported("socket-mark-id", COUNT, 0L, "Lapse cannot mark its sockets for a firewall");
        unsupported("import-mode", YES_NO, false, "Lapse cannot suspend expiry and eviction for an import");
        unsupported("rdma-port", COUNT, 0L, "Lapse does not serve RDMA");
        unsupported(
                "tls-auth-clients-user", oneOf("off cn uri"), "off", "Lapse cannot log a client in by its certificate");
        SECTION.add("enable-module-command", oneOf(Permission.values()), Permission.NO, ABSENT, FIXED);
        each(
                YES_NO,
                false,
                ABSENT,
                "extended-redis-compatibility",
                "cluster-allow-reads-when-down",
                "cluster-replica-no-failover cluster-slave-no-failover",
                "key-memory-histograms",
                "lua-enable-insecure-api lua-enable-deprecated-api",
                "vset-force-single-threaded-execution");
        each(
                new ListSyntax<>(oneOf("no yes cpu net mem"), "no", "no, yes, or any of cpu, net, mem"),
                List.of("no"),
                ABSENT,
                "cluster-slot-stats-enabled");
        each(new ListSyntax<>(TEXT, "", "addresses"), List.of(), ABSENT, "rdma-bind");
        each(COUNT, 1L << 20, ABSENT, "rdma-rx-size");
        each(Syntaxes.atLeast(-1), -1L, ABSENT, "rdma-completion-vector");
        each(COUNT, 4096L, ABSENT, "array-slice-size");
        each(COUNT, 10L, ABSENT, "array-sparse-kmax", "cluster-message-gossip-perc");
        each(COUNT, 5L, ABSENT, "array-sparse-kmin");

        each(COUNT, 5000L, ABSENT, "cluster-manual-failover-timeout");
        each(oneOf("sync best-effort"), "sync", ABSENT, "cluster-config-save-behavior");
        each(
                YES_NO,
                true,
                ABSENT,
                "cluster-require-full-coverage",
                "cluster-allow-pubsubshard-when-down",
                "cluster-allow-replica-migration",
                "lazyexpire-nested-arbitrary-keys");
        each(
                TEXT,
                "",
                ABSENT,
                "availability-zone",
                "tls-dh-params-file",
                "cluster-announce-ip",
                "cluster-announce-hostname",
                "cluster-announce-human-nodename",
                "cluster-announce-client-ipv4",
                "cluster-announce-client-ipv6");
        each(
                COUNT,
                0L,
                ABSENT,
                "cluster-port",
                "cluster-announce-port",
                "cluster-announce-bus-port",
                "cluster-announce-tls-port",
                "cluster-announce-client-port",
                "cluster-announce-client-tls-port",
                "cluster-ping-interval",
                "cluster-compatibility-sample-ratio",
                "tls-auto-reload-interval");
        each(TEXT, "nodes.conf", ABSENT, "cluster-config-file");
        each(oneOf("ip hostname unknown-endpoint"), "ip", ABSENT, "cluster-preferred-endpoint-type");
        each(SIZE, 0L, ABSENT, "cluster-link-sendbuf-limit");
        each(COUNT, 1L, ABSENT, "cluster-migration-barrier", "cluster-databases");
        each(COUNT, 10L, ABSENT, "cluster-replica-validity-factor cluster-slave-validity-factor");
        each(COUNT, 60L, ABSENT, "cluster-blacklist-ttl");
        each(COUNT, 15_000L, ABSENT, "cluster-node-timeout");
    }

    private static void slotMigration() {
        each(COUNT, 32L, ABSENT, "cluster-slot-migration-max-archived-tasks");
        each(COUNT, 1000L, ABSENT, "cluster-slot-migration-log-max-len");
        each(COUNT, 10_000L, ABSENT, "cluster-slot-migration-write-pause-timeout");
        each(COUNT, 60_000L, ABSENT, "cluster-slot-migration-sync-buffer-drain-timeout");
        each(SIZE, 1L << 20, ABSENT, "cluster-slot-migration-handoff-max-lag-bytes");
        each(TEXT, "0", ABSENT, "slot-migration-max-failover-repl-bytes");
    }

    private static <T> void each(Syntax<T> syntax, T defaultValue, String reason, String... directives) {
        for (String names : directives) {
            SECTION.add(names, syntax, defaultValue, reason);
        }
    }

    private static <T> void unsupported(String name, Syntax<T> syntax, T off, String reason) {
        SECTION.add(name, new OnlyOff<>(syntax, off, reason), off, "Only their default is accepted.", FIXED);
    }

    /** A switch that would change what the server promises, so that ignoring it would mislead. */
    private record OnlyOff<T>(Syntax<T> syntax, T off, String reason) implements Syntax.Word<T> {
        @Override
        public T read(Bytes word) {
            if (!off.equals(syntax.parse(List.of(word), off))) {
                throw new ConfigException(reason);
            }
            return off;
        }

        @Override
        public Bytes write(T value) {
            return syntax.format(value).get(0);
        }

        @Override
        public String hint() {
            return write(off).toString();
        }
    }
}
