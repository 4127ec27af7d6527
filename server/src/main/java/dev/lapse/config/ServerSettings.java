package dev.lapse.config;

import static dev.lapse.config.Syntaxes.COUNT;
import static dev.lapse.config.Syntaxes.NATURAL;
import static dev.lapse.config.Syntaxes.POSITIVE;
import static dev.lapse.config.Syntaxes.SIZE;
import static dev.lapse.config.Syntaxes.TCP_PORT;
import static dev.lapse.config.Syntaxes.TEXT;
import static dev.lapse.config.Syntaxes.YES_NO;
import static dev.lapse.config.Syntaxes.atLeast;
import static dev.lapse.config.Syntaxes.oneOf;
import static dev.lapse.config.Syntaxes.sizeFrom;
import static dev.lapse.config.Trait.FIXED;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.config.OutputLimits.Limit;
import java.util.List;
import java.util.Set;

/** Listening, limits on clients, logging and diagnostics. */
public final class ServerSettings {
    static final Section SECTION = new Section(0, "Server");

    public static final Setting<Integer> PORT =
            SECTION.add("port", TCP_PORT, 6379, "The TCP port for clients; 0 opens none.");
    public static final Setting<List<String>> BIND = SECTION.add(
            "bind",
            new ListSyntax<>(TEXT, "", "addresses"),
            List.of("127.0.0.1", "-::1"),
            "The addresses to listen on. `*` and `::*` are all of IPv4 and IPv6; a leading `-` makes one optional.");
    public static final Setting<String> BIND_SOURCE_ADDR =
            SECTION.add("bind-source-addr", TEXT, "", "The local address of connections that the server opens.");
    public static final Setting<Integer> HTTP_PORT =
            SECTION.add("http-port", TCP_PORT, 0, "The port of the dashboard and `/metrics`; 0 is off.", FIXED);
    public static final Setting<List<String>> HTTP_ALLOWED_HOSTS = SECTION.add(
            "http-allowed-hosts",
            new ListSyntax<>(TEXT, "", "names"),
            List.of(),
            "The host names that the dashboard and the metrics answer to, besides IP addresses, `localhost` and those in `bind`.");
    public static final Setting<String> UNIXSOCKET =
            SECTION.add("unixsocket", TEXT, "", "The path of a Unix socket to listen on.", FIXED);
    public static final Setting<Integer> UNIXSOCKETPERM = SECTION.add(
            "unixsocketperm", new FileMode(), 0, "The socket's permissions; 0 leaves them to the umask.", FIXED);
    public static final Setting<String> UNIXSOCKETGROUP =
            SECTION.add("unixsocketgroup", TEXT, "", "The group that owns the socket.", FIXED);
    public static final Setting<Integer> TCP_BACKLOG =
            SECTION.add("tcp-backlog", NATURAL, 511, "How many connections may wait to be accepted.", FIXED);
    public static final Setting<Integer> TCP_KEEPALIVE =
            SECTION.add("tcp-keepalive", NATURAL, 300, "Seconds of silence before TCP probes a peer; 0 is never.");
    public static final Setting<Boolean> PROTECTED_MODE = SECTION.add(
            "protected-mode", YES_NO, true, "Refuses other machines while the default user has no password.");
    public static final Setting<Integer> DATABASES =
            SECTION.add("databases", POSITIVE, 16, "The number of databases.", FIXED);
    public static final Setting<Integer> HZ = SECTION.add(
            "hz",
            new Frequency(),
            10,
            "How many times a second housekeeping runs, and sampling in the Redis expiry modes.");
    public static final Setting<Integer> MAXCLIENTS =
            SECTION.add("maxclients", POSITIVE, 10_000, "The most connections at one time.");
    public static final Setting<Integer> TIMEOUT =
            SECTION.add("timeout", NATURAL, 0, "Seconds after which an idle client is dropped; 0 is never.");
    public static final Setting<Long> PROTO_MAX_BULK_LEN =
            SECTION.add("proto-max-bulk-len", sizeFrom(1 << 20), 512L << 20, "The longest argument or string value.");
    public static final Setting<Long> CLIENT_QUERY_BUFFER_LIMIT = SECTION.add(
            "client-query-buffer-limit",
            sizeFrom(1 << 20),
            1L << 30,
            "The most input that one client may have waiting to run.");
    public static final Setting<OutputLimits> CLIENT_OUTPUT_BUFFER_LIMIT = SECTION.add(
            "client-output-buffer-limit",
            new OutputLimits.Classes(),
            new OutputLimits(
                    new Limit(0, 0, 0), new Limit(256L << 20, 64L << 20, 60), new Limit(32L << 20, 8L << 20, 60)),
            "Drops a client whose unsent output reaches the hard size, or stays over the soft one.");
    public static final Setting<ClientMemory> MAXMEMORY_CLIENTS = SECTION.add(
            "maxmemory-clients",
            new ClientMemory.SizeOrPercent(),
            new ClientMemory(0, false),
            "Past this total of buffers the largest clients are dropped. A percentage is of `maxmemory`; 0 is about a third of the heap.");
    public static final Setting<Permission> ENABLE_DEBUG_COMMAND = SECTION.add(
            "enable-debug-command",
            oneOf(Permission.values()),
            Permission.NO,
            "Which connections may run `DEBUG`.",
            FIXED);
    public static final Setting<Permission> ENABLE_PROTECTED_CONFIGS = SECTION.add(
            "enable-protected-configs",
            oneOf(Permission.values()),
            Permission.NO,
            "Which connections may change where the server writes its files.",
            FIXED);
    public static final Setting<Set<EventClass>> NOTIFY_KEYSPACE_EVENTS = SECTION.add(
            "notify-keyspace-events",
            new EventClass.Letters(),
            Set.of(),
            "Which changes to keys are published, and on which channels.");
    public static final Setting<Long> SLOWLOG_LOG_SLOWER_THAN = SECTION.add(
            "slowlog-log-slower-than commandlog-execution-slower-than",
            atLeast(-1),
            10_000L,
            "Microseconds from which a command enters the slow log; -1 is off.");
    public static final Setting<Long> SLOWLOG_MAX_LEN = SECTION.add(
            "slowlog-max-len commandlog-slow-execution-max-len", COUNT, 128L, "The entries that the slow log keeps.");
    public static final Setting<Integer> SLOWLOG_ENTRY_MAX_ARGC = SECTION.add(
            "slowlog-entry-max-argc",
            Syntaxes.integer(2, Integer.MAX_VALUE),
            32,
            "The words that an entry of `SLOWLOG` or `COMMANDLOG` keeps.");
    public static final Setting<Long> SLOWLOG_ENTRY_MAX_STRING_LEN =
            SECTION.add("slowlog-entry-max-string-len", atLeast(1), 128L, "The bytes that it keeps of each word.");
    public static final Setting<Long> COMMANDLOG_REQUEST_LARGER_THAN = SECTION.add(
            "commandlog-request-larger-than",
            atLeast(-1),
            1L << 20,
            "Bytes from which a request enters `COMMANDLOG`; -1 is off.");
    public static final Setting<Long> COMMANDLOG_LARGE_REQUEST_MAX_LEN =
            SECTION.add("commandlog-large-request-max-len", COUNT, 128L, "The large requests that it keeps.");
    public static final Setting<Long> COMMANDLOG_REPLY_LARGER_THAN = SECTION.add(
            "commandlog-reply-larger-than",
            atLeast(-1),
            1L << 20,
            "Bytes of reply from which a command enters `COMMANDLOG`; -1 is off.");
    public static final Setting<Long> COMMANDLOG_LARGE_REPLY_MAX_LEN = SECTION.add(
            "commandlog-large-reply-max-len", COUNT, 128L, "The commands with large replies that it keeps.");
    public static final Setting<Long> LATENCY_MONITOR_THRESHOLD = SECTION.add(
            "latency-monitor-threshold", COUNT, 0L, "Milliseconds from which `LATENCY` records an event; 0 is off.");
    public static final Setting<Boolean> LATENCY_TRACKING =
            SECTION.add("latency-tracking", YES_NO, true, "Keeps a histogram of each command's duration.");
    public static final Setting<List<Double>> LATENCY_TRACKING_INFO_PERCENTILES = SECTION.add(
            "latency-tracking-info-percentiles",
            new ListSyntax<>(new Percentile(), 0.0, "numbers from 0 to 100"),
            List.of(50.0, 99.0, 99.9),
            "The percentiles in `INFO latencystats`.");
    public static final Setting<Long> BUSY_REPLY_THRESHOLD = SECTION.add(
            "busy-reply-threshold lua-time-limit",
            COUNT,
            5000L,
            "Milliseconds that a script runs before other clients are told `BUSY`.");
    public static final Setting<Long> TRACKING_TABLE_MAX_KEYS = SECTION.add(
            "tracking-table-max-keys",
            COUNT,
            1_000_000L,
            "The keys remembered for client-side caching; 0 is no limit.");
    public static final Setting<Long> STREAM_NODE_MAX_ENTRIES = SECTION.add(
            "stream-node-max-entries",
            COUNT,
            100L,
            "The entries in a block of a stream, which is the step of approximate trimming.");
    public static final Setting<Long> STREAM_NODE_MAX_BYTES =
            SECTION.add("stream-node-max-bytes", SIZE, 4096L, "The size of a block of a stream.");
    public static final Setting<Integer> STREAM_IDMP_DURATION = SECTION.add(
            "stream-idmp-duration",
            Syntaxes.integer(1, 86_400),
            100,
            "The seconds for which a stream remembers a message of `XADD IDMP`.");
    public static final Setting<Integer> STREAM_IDMP_MAXSIZE = SECTION.add(
            "stream-idmp-maxsize",
            Syntaxes.integer(1, 10_000),
            100,
            "The messages that a stream remembers of each producer.");
    public static final Setting<Long> HLL_SPARSE_MAX_BYTES =
            SECTION.add("hll-sparse-max-bytes", SIZE, 3000L, "The size at which a HyperLogLog turns dense.");
    public static final Setting<LogLevel> LOGLEVEL = SECTION.add(
            "loglevel", oneOf(LogLevel.values()), LogLevel.NOTICE, "The least important messages that are logged.");
    public static final Setting<String> LOGFILE = SECTION.add(
            "logfile",
            TEXT,
            "",
            "The file for the server's messages; empty is the console. Rotate it with `copytruncate`.",
            FIXED);
    public static final Setting<String> PIDFILE =
            SECTION.add("pidfile", TEXT, "", "A file that holds the process id while the server runs.", FIXED);

    private ServerSettings() {}

    /** Redis takes any frequency and then holds it within bounds. */
    private static final class Frequency implements Syntax.Word<Integer> {
        @Override
        public Integer read(Bytes word) {
            return (int) Math.max(1, Math.min(500, Syntaxes.parseInteger(word, 0, Integer.MAX_VALUE)));
        }

        @Override
        public String hint() {
            return "1 to 500";
        }
    }

    private static final class FileMode implements Syntax.Word<Integer> {
        @Override
        public Integer read(Bytes word) {
            try {
                return (int) Syntaxes.within(Long.parseLong(word.toString(), 8), 0, 0777);
            } catch (NumberFormatException e) {
                throw new ConfigException("argument couldn't be parsed as an octal number", e);
            }
        }

        @Override
        public Bytes write(Integer mode) {
            return Bytes.of(Integer.toOctalString(mode));
        }

        @Override
        public String hint() {
            return "octal mode";
        }
    }

    private static final class Percentile implements Syntax.Word<Double> {
        @Override
        public Double read(Bytes word) {
            double percentile = Numbers.parseDouble(word);
            if (Double.isNaN(percentile)) {
                throw new ConfigException("Invalid latency-tracking-info-percentiles parameters");
            }
            if (percentile < 0 || percentile > 100) {
                throw new ConfigException(
                        "latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
            }
            return percentile;
        }

        @Override
        public Bytes write(Double percentile) {
            return Bytes.of(Numbers.formatDouble(percentile));
        }

        @Override
        public String hint() {
            return "0 to 100";
        }
    }
}
