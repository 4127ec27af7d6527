package dev.lapse.command.insight;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.command.client.ClientLine;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Call;
import dev.lapse.engine.CallObserver;
import dev.lapse.engine.Client;
import dev.lapse.engine.Engine;
import dev.lapse.engine.Family;
import dev.lapse.engine.Flag;
import dev.lapse.engine.Group;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/** Keeps the latest commands that ran for long. */
public final class SlowLog implements CallObserver {
    private static final int MAX_WORDS = 32;
    private static final int MAX_WORD_BYTES = 128;

    private record Item(long id, long unixSeconds, long micros, List<Bytes> words, String address, Bytes clientName) {}

    private final Deque<Item> newestFirst = new ArrayDeque<>();
    private long thresholdMicros;
    private long maxItems;
    private long nextId;

    private SlowLog() {}

    public static void install(Engine engine) {
        SlowLog log = new SlowLog();
        engine.config().watch(ServerSettings.SLOWLOG_LOG_SLOWER_THAN, micros -> log.thresholdMicros = micros);
        engine.config().watch(ServerSettings.SLOWLOG_MAX_LEN, items -> log.maxItems = items);
        engine.dispatcher().observe(log);
        Family family =
                engine.commands().family(Group.SERVER).container("slowlog", "Shows the commands that ran for long.");
        family.add("get [count]", -2, "Returns the newest entries.", log::get)
                .with(Flag.ADMIN)
                .anyTime();
        family.add("len", 2, "Counts the entries.", call -> call.reply().integer(log.newestFirst.size()))
                .with(Flag.ADMIN)
                .anyTime();
        family.add("reset", 2, "Drops the entries.", log::reset)
                .with(Flag.ADMIN)
                .anyTime();
    }

    @Override
    public void completed(Call call, long elapsedNanos) {
        long micros = elapsedNanos / 1000;
        Client client = call.client();
        if (micros < thresholdMicros
                || thresholdMicros < 0
                || call.command().has(Flag.SKIP_SLOWLOG)
                || client.kind() == Client.Kind.SCRIPT) {
            return;
        }
        Bytes name = Objects.requireNonNullElse(client.profile().name, Bytes.EMPTY);
        newestFirst.addFirst(
                new Item(nextId++, call.now() / 1000, micros, abridged(call), ClientLine.address(client), name));
        while (newestFirst.size() > maxItems) {
            newestFirst.removeLast();
        }
    }

    private static List<Bytes> abridged(Call call) {
        List<Bytes> words = new ArrayList<>();
        int shown = call.count() > MAX_WORDS ? MAX_WORDS - 1 : call.count();
        for (int i = 0; i < shown; i++) {
            Bytes word = call.shownArg(i);
            int more = word.length() - MAX_WORD_BYTES;
            words.add(
                    more <= 0
                            ? word.copy()
                            : new Buffer()
                                    .put(word.slice(0, MAX_WORD_BYTES))
                                    .put("... (" + more + " more bytes)")
                                    .view());
        }
        if (shown < call.count()) {
            words.add(Bytes.of("... (" + (call.count() - shown) + " more arguments)"));
        }
        return words;
    }

    private void get(Call call) {
        if (call.count() > 3) {
            throw call.subcommandSyntaxError();
        }
        long wanted = call.count() == 2
                ? 10
                : call.integer(2, -1, Long.MAX_VALUE, "ERR count should be greater than or equal to -1");
        long count = wanted < 0 ? newestFirst.size() : Math.min(wanted, newestFirst.size());
        call.reply().array(count);
        newestFirst.stream()
                .limit(count)
                .forEach(item -> call.reply()
                        .array(6)
                        .integer(item.id())
                        .integer(item.unixSeconds())
                        .integer(item.micros())
                        .bulks(item.words())
                        .bulk(item.address())
                        .bulk(item.clientName()));
    }

    private void reset(Call call) {
        newestFirst.clear();
        call.reply().ok();
    }
}
