package dev.lapse.command.insight;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.command.client.ClientLine;
import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.config.Setting;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Flag;
import dev.lapse.resp.Reply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/** The latest commands that reached a threshold in one measure: their time, their size or the size of their reply. */
final class CommandLog {
    private record Item(long id, long unixSeconds, long amount, List<Bytes> words, String address, Bytes clientName) {}

    private final Deque<Item> newestFirst = new ArrayDeque<>();
    private final Config config;
    private final Setting<Long> maxItems;
    private long threshold;
    private long nextId;

    CommandLog(Config config, Setting<Long> threshold, Setting<Long> maxItems) {
        this.config = config;
        this.maxItems = maxItems;
        config.watch(threshold, least -> this.threshold = least < 0 ? Long.MAX_VALUE : least);
    }

    boolean isReachedBy(long amount) {
        return amount >= threshold;
    }

    void offer(Call call, long amount) {
        Client client = call.client();
        if (!isReachedBy(amount) || call.command().has(Flag.SKIP_SLOWLOG) || client.kind() == Client.Kind.SCRIPT) {
            return;
        }
        Bytes name = Objects.requireNonNullElse(client.session().name, Bytes.EMPTY);
        newestFirst.addFirst(
                new Item(nextId++, call.now() / 1000, amount, abridged(call), ClientLine.address(client), name));
        while (newestFirst.size() > config.get(maxItems)) {
            newestFirst.removeLast();
        }
    }

    private List<Bytes> abridged(Call call) {
        int maxWords = config.get(ServerSettings.SLOWLOG_ENTRY_MAX_ARGC);
        long maxWordBytes = config.get(ServerSettings.SLOWLOG_ENTRY_MAX_STRING_LEN);
        List<Bytes> words = new ArrayList<>();
        int shown = call.count() > maxWords ? maxWords - 1 : call.count();
        for (int i = 0; i < shown; i++) {
            Bytes word = call.shownArg(i);
            long more = word.length() - maxWordBytes;
            words.add(
                    more <= 0
                            ? word.copy()
                            : new Buffer()
                                    .put(word.slice(0, (int) maxWordBytes))
                                    .put("... (" + more + " more bytes)")
                                    .view());
        }
        if (shown < call.count()) {
            words.add(Bytes.of("... (" + (call.count() - shown) + " more arguments)"));
        }
        return words;
    }

    int size() {
        return newestFirst.size();
    }

    void clear() {
        newestFirst.clear();
    }

    /** Replies with so many of the newest entries, or with all for a negative number. */
    void report(Reply reply, long wanted) {
        long count = wanted < 0 ? size() : Math.min(wanted, size());
        reply.array(count);
        newestFirst.stream()
                .limit(count)
                .forEach(item -> reply.array(6)
                        .integer(item.id())
                        .integer(item.unixSeconds())
                        .integer(item.amount())
                        .bulks(item.words())
                        .bulk(item.address())
                        .bulk(item.clientName()));
    }
}
