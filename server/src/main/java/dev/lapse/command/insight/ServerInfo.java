package dev.lapse.command.insight;

import static java.util.stream.Collectors.joining;

import dev.lapse.bytes.Numbers;
import dev.lapse.config.AccessSettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.report.Info.Fields;
import dev.lapse.engine.report.Info.Section;
import dev.lapse.engine.report.Stats;
import dev.lapse.engine.report.Version;
import dev.lapse.engine.table.CommandStats;
import dev.lapse.host.ProcessFacts;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.HdrHistogram.Histogram;

/** The fields of {@code INFO} on the process, its clients and their commands. */
final class ServerInfo {
    private record Totals(long commands, long inputBytes, long outputBytes) {}

    private final Engine engine;
    private final Stats stats;
    private final long startNanos;
    private Totals older = new Totals(0, 0, 0);
    private Totals newer = older;

    private ServerInfo(Engine engine) {
        this.engine = engine;
        this.stats = engine.stats();
        this.startNanos = engine.host().clock().nanos();
    }

    static void install(Engine engine) {
        ServerInfo server = new ServerInfo(engine);
        engine.timers().every(1000, server::sample);
        Info info = engine.info();
        info.add(Section.SERVER, server::describeProcess);
        info.add(Section.CLIENTS, server::describeClients);
        info.add(Section.STATS, server::describeTraffic);
        info.add(
                Section.CPU,
                fields -> fields.add("used_cpu_sys", ProcessFacts.systemSeconds(), 6)
                        .add("used_cpu_user", ProcessFacts.userSeconds(), 6)
                        .add("used_cpu_sys_children", 0, 6)
                        .add("used_cpu_user_children", 0, 6)
                        .add("used_cpu_sys_main_thread", ProcessFacts.threadSystemSeconds(), 6)
                        .add("used_cpu_user_main_thread", ProcessFacts.threadUserSeconds(), 6));
        info.add(Section.COMMANDSTATS, server::describeCommands);
        info.add(
                Section.ERRORSTATS,
                fields -> engine.stats()
                        .errorsByCode()
                        .forEach((code, count) -> fields.add("errorstat_" + code, "count=" + count)));
        info.add(Section.LATENCYSTATS, server::describeLatencies);
        info.add(
                Section.CLUSTER,
                fields -> fields.add("cluster_enabled", engine.dispatcher().router() != null));
    }

    private void sample() {
        older = newer;
        newer = new Totals(stats.commands, stats.inputBytes, stats.outputBytes);
    }

    private long lastSecond(ToLongFunction<Totals> total) {
        return Math.max(0, total.applyAsLong(newer) - total.applyAsLong(older));
    }

    private void describeProcess(Fields fields) {
        long uptimeSeconds =
                TimeUnit.NANOSECONDS.toSeconds(engine.host().clock().nanos() - startNanos);
        int port = engine.config().get(ServerSettings.PORT);
        fields.add("redis_version", Version.REDIS)
                .add("lapse_version", Version.LAPSE)
                .add("redis_build_id", "lapse-" + Version.LAPSE)
                .add("redis_mode", engine.dispatcher().router() == null ? "standalone" : "cluster")
                .add(
                        "os",
                        System.getProperty("os.name") + " " + System.getProperty("os.version") + " "
                                + System.getProperty("os.arch"))
                .add("arch_bits", Long.SIZE)
                .add("java_version", Runtime.version().toString())
                .add("process_id", ProcessHandle.current().pid())
                .add("run_id", engine.runId())
                .add("tcp_port", port == 0 ? engine.config().get(AccessSettings.TLS_PORT) : port)
                .add("server_time_usec", engine.keyspace().timeline().micros())
                .add("uptime_in_seconds", uptimeSeconds)
                .add("uptime_in_days", TimeUnit.SECONDS.toDays(uptimeSeconds))
                .add("hz", engine.config().get(ServerSettings.HZ))
                .add("configured_hz", engine.config().get(ServerSettings.HZ))
                .add("config_file", engine.config().file().map(Path::toString).orElse(""))
                .add("io_threads_active", false);
    }

    private void describeClients(Fields fields) {
        List<Client> clients = engine.clients().all().stream()
                .filter(client -> !client.isClosed() && client.kind() != Client.Kind.REPLICA)
                .toList();
        List<Suspension> waits = clients.stream()
                .map(Client::suspension)
                .filter(Objects::nonNull)
                .toList();
        fields.add("connected_clients", clients.size())
                .add("cluster_connections", 0)
                .add("maxclients", engine.config().get(ServerSettings.MAXCLIENTS))
                .add(
                        "client_recent_max_input_buffer",
                        most(clients, client -> client.input().capacity()))
                .add("client_recent_max_output_buffer", most(clients, Client::outputBytes))
                .add("blocked_clients", waits.size() + count(clients, Client::isHeld))
                .add("pubsub_clients", count(clients, Client::isSubscribed))
                .add(
                        "watching_clients",
                        count(clients, client -> engine.watches().keysOf(client) > 0))
                .add("clients_in_timeout_table", count(waits, Suspension::hasTimeout))
                .add("total_watched_keys", engine.watches().watchedKeys())
                .add("total_blocking_keys", engine.blocking().awaitedKeys())
                .add("total_blocking_keys_on_nokey", engine.blocking().keysAwaitedForLoss());
    }

    private static <T> long count(List<T> all, Predicate<T> test) {
        return all.stream().filter(test).count();
    }

    private static long most(List<Client> clients, ToLongFunction<Client> measure) {
        return clients.stream().mapToLong(measure).max().orElse(0);
    }

    private void describeTraffic(Fields fields) {
        fields.add("total_connections_received", stats.connections)
                .add("evicted_clients", stats.evictedClients)
                .add("total_commands_processed", stats.commands)
                .add("instantaneous_ops_per_sec", lastSecond(Totals::commands))
                .add("total_net_input_bytes", stats.inputBytes)
                .add("total_net_output_bytes", stats.outputBytes)
                .add("instantaneous_input_kbps", lastSecond(Totals::inputBytes) / 1024.0, 2)
                .add("instantaneous_output_kbps", lastSecond(Totals::outputBytes) / 1024.0, 2)
                .add("rejected_connections", stats.rejectedConnections)
                .add("pubsub_channels", engine.pubSub().channels().all().size())
                .add("pubsub_patterns", engine.pubSub().patterns().all().size())
                .add(
                        "pubsubshard_channels",
                        engine.pubSub().shardChannels().all().size())
                .add("latest_fork_usec", 0)
                .add("total_forks", 0)
                .add("io_threaded_reads_processed", 0)
                .add("io_threaded_writes_processed", 0)
                .add("total_error_replies", stats.errors)
                .add("total_reads_processed", stats.reads)
                .add("total_writes_processed", stats.writes)
                .add("client_query_buffer_limit_disconnections", stats.queryLimitDisconnections)
                .add("client_output_buffer_limit_disconnections", stats.outputLimitDisconnections);
    }

    private void describeCommands(Fields fields) {
        engine.commands().withSubcommands().forEach(command -> {
            CommandStats of = command.stats();
            if (of.calls + of.rejectedCalls + of.failedCalls > 0) {
                double microsPerCall = (double) of.nanos / 1000 / (double) Math.max(1, of.calls);
                fields.add(
                        "cmdstat_" + command.fullName(),
                        "calls=" + of.calls + ",usec=" + of.nanos / 1000 + ",usec_per_call="
                                + Info.fixed(microsPerCall, 2) + ",rejected_calls=" + of.rejectedCalls
                                + ",failed_calls=" + of.failedCalls);
            }
        });
    }

    private void describeLatencies(Fields fields) {
        List<Double> percentiles = engine.config().get(ServerSettings.LATENCY_TRACKING_INFO_PERCENTILES);
        engine.commands().withSubcommands().forEach(command -> {
            Histogram nanos = command.stats().latency;
            if (nanos != null && !percentiles.isEmpty() && engine.config().get(ServerSettings.LATENCY_TRACKING)) {
                fields.add(
                        "latency_percentiles_usec_" + command.fullName(),
                        percentiles.stream()
                                .map(percentile -> "p" + Numbers.formatDouble(percentile) + "="
                                        + Info.fixed((double) nanos.getValueAtPercentile(percentile) / 1000, 3))
                                .collect(joining(",")));
            }
        });
    }
}
