package dev.lapse.command.insight;

import static java.util.stream.Collectors.joining;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.CallObserver;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** {@code LATENCY}: the commands that passed {@code latency-monitor-threshold}, and each command's histogram. */
public final class LatencyMonitor implements CallObserver {
    private static final int MAX_SPIKES = 160;
    private static final String BARS = "_.-o*#";

    private record Spike(long unixSeconds, long millis) {}

    /** The worst spike of each recent second. */
    private static final class History {
        final Deque<Spike> spikes = new ArrayDeque<>();
        long worstMillis;
    }

    private final Map<String, History> byEvent = new TreeMap<>();
    private long thresholdMillis;

    private LatencyMonitor() {}

    public static void install(Engine engine) {
        LatencyMonitor monitor = new LatencyMonitor();
        engine.config().watch(ServerSettings.LATENCY_MONITOR_THRESHOLD, millis -> {
            monitor.thresholdMillis = millis;
            engine.runner().stopObserving(monitor);
            if (millis > 0) {
                engine.runner().observe(monitor);
            }
        });
        Family family = engine.commands().family(Group.SERVER).container("latency", "Shows how long commands take.");
        family.administers("latest", "Returns each event's last and worst spike.", monitor::latest);
        family.administers("history event", "Returns an event's spikes.", monitor::history);
        family.administers("graph event", "Draws an event's spikes.", monitor::graph);
        family.administers("doctor", "Sums the spikes up in words.", monitor::doctor);
        family.administers("reset [event ...]", "Forgets spikes.", monitor::reset);
        family.administers(
                "histogram [command ...]", "Returns commands' latency distributions.", LatencyMonitor::histograms);
        Objects.requireNonNull(engine.commands().named("latency")).subcommands().forEach(Command::anyTime);
    }

    @Override
    public void completed(Call call, long elapsedNanos) {
        long millis = elapsedNanos / 1_000_000;
        if (millis < thresholdMillis) {
            return;
        }
        History history = byEvent.computeIfAbsent(
                call.command().has(Flag.FAST) ? "fast-command" : "command", event -> new History());
        history.worstMillis = Math.max(history.worstMillis, millis);
        long second = call.now() / 1000;
        if (!history.spikes.isEmpty() && history.spikes.getLast().unixSeconds() == second) {
            millis = Math.max(millis, history.spikes.removeLast().millis());
        } else if (history.spikes.size() == MAX_SPIKES) {
            history.spikes.removeFirst();
        }
        history.spikes.addLast(new Spike(second, millis));
    }

    private void latest(Call call) {
        call.reply().array(byEvent.size());
        byEvent.forEach((event, history) -> {
            Spike last = history.spikes.getLast();
            call.reply()
                    .array(4)
                    .bulk(event)
                    .integer(last.unixSeconds())
                    .integer(last.millis())
                    .integer(history.worstMillis);
        });
    }

    private void history(Call call) {
        History history = byEvent.getOrDefault(call.arg(2).toString(), new History());
        call.reply().array(history.spikes.size());
        history.spikes.forEach(
                spike -> call.reply().array(2).integer(spike.unixSeconds()).integer(spike.millis()));
    }

    private void graph(Call call) {
        History history = byEvent.get(call.arg(2).toString());
        if (history == null) {
            throw new ErrorReply("ERR No samples available for event '" + call.arg(2) + "'");
        }
        StringBuilder text = new StringBuilder(summary(call.arg(2).toString(), history));
        history.spikes.forEach(
                spike -> text.append(BARS.charAt((int) (spike.millis() * (BARS.length() - 1) / history.worstMillis))));
        call.reply().verbatim(text.append('\n').toString());
    }

    private void doctor(Call call) {
        String text;
        if (!byEvent.isEmpty()) {
            text = byEvent.entrySet().stream()
                    .map(event -> summary(event.getKey(), event.getValue()))
                    .collect(joining("", "", "SLOWLOG GET names the commands.\n"));
        } else if (thresholdMillis == 0) {
            text = "Nothing is monitored: set latency-monitor-threshold to a number of milliseconds.\n";
        } else {
            text = "No command has taken " + thresholdMillis + " ms or more.\n";
        }
        call.reply().verbatim(text);
    }

    private static String summary(String event, History history) {
        var millis = history.spikes.stream().mapToLong(Spike::millis).summaryStatistics();
        return event + " - high " + millis.getMax() + " ms, low " + millis.getMin() + " ms (all time high "
                + history.worstMillis + " ms)\n";
    }

    private void reset(Call call) {
        int before = byEvent.size();
        byEvent.keySet().removeIf(event -> call.count() == 2 || call.args(2).contains(Bytes.of(event)));
        call.reply().integer(before - byEvent.size());
    }

    private static void histograms(Call call) {
        Stream<Command> asked = call.count() == 2
                ? call.engine().commands().withSubcommands()
                : call.args(2).stream()
                        .map(name -> call.engine().commands().named(name.toString()))
                        .filter(Objects::nonNull)
                        .flatMap(command -> Stream.concat(Stream.of(command), command.subcommands().stream()));
        List<Command> timed = asked.filter(command -> command.stats().latency != null)
                .distinct()
                .toList();
        call.reply().map(timed.size());
        for (Command command : timed) {
            describe(call.reply().bulk(command.fullName()), Objects.requireNonNull(command.stats().latency));
        }
    }

    /** Cumulative counts at powers of two, in microseconds. */
    private static void describe(Reply reply, Histogram nanos) {
        Map<Long, Long> steps = new LinkedHashMap<>();
        for (long bound = 1024, below = 0; below < nanos.getTotalCount(); bound *= 2) {
            long count = nanos.getCountBetweenValues(0, bound - 1);
            if (count > below) {
                steps.put(bound / 1000, count);
            }
            below = count;
        }
        reply.map(2)
                .bulk("calls")
                .integer(nanos.getTotalCount())
                .bulk("histogram_usec")
                .map(steps.size());
        steps.forEach((micros, count) -> reply.integer(micros).integer(count));
    }
}
