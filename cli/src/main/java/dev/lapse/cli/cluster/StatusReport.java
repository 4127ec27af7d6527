package dev.lapse.cli.cluster;

import dev.lapse.bytes.Slot;
import dev.lapse.cli.quorum.Reading;
import dev.lapse.cli.quorum.Warnings;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Table;
import dev.lapse.cli.text.Text;
import dev.lapse.cluster.SlotSet;
import dev.lapse.host.Endpoint;
import java.io.PrintWriter;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The text of {@code lapse cluster status}. */
record StatusReport(Survey survey, PrintWriter out) {
    private static final String UNKNOWN = "-";

    void print() {
        Console console = new Console(out);
        int size = survey.shards().size() + survey.silent().size();
        console.say(Text.format(
                "The cluster has %d %s, of which %d %s.",
                size,
                size == 1 ? "shard" : "shards",
                survey.shards().size(),
                survey.shards().size() == 1 ? "serves" : "serve"));
        out.println();
        printCounts();
        for (Standing shard : survey.shards()) {
            out.println();
            describe(shard, console);
        }
        survey.silent().forEach((shard, failure) -> {
            out.println();
            console.say(shard.name() + " does not serve: " + failure + ".");
            console.say(
                    "  Members: ",
                    shard.members().stream().map(Endpoint::toString).collect(Collectors.joining(", ")));
            console.say("  Slots:   ", ranges(shard.slots()));
        });
        List<String> warnings = Stream.concat(
                        survey.shards().stream().flatMap(shard -> Warnings.ofSilence(shard.primary()).stream()),
                        Differences.among(survey.shards()).stream())
                .toList();
        if (!warnings.isEmpty()) {
            out.println();
            warnings.forEach(warning -> console.say(Warnings.LEAD, warning));
        }
    }

    private void printCounts() {
        List<Map<String, Long>> counts =
                survey.shards().stream().map(StatusReport::liveByPrefix).toList();
        List<String> prefixes = counts.stream()
                .flatMap(each -> each.keySet().stream())
                .distinct()
                .sorted()
                .toList();
        Table table = new Table();
        table.row("Shard", cells("Slots", "Live keys", prefixes.stream().map(Text::printable)));
        long live = 0;
        for (int at = 0; at < counts.size(); at++) {
            Standing shard = survey.shards().get(at);
            Map<String, Long> own = counts.get(at);
            long keys = shard.primary().info().number("live_keys");
            live += keys;
            table.row(
                    shard.name(),
                    cells(
                            Text.count(shard.slots().cardinality()),
                            Text.count(keys),
                            prefixes.stream()
                                    .map(prefix -> own.containsKey(prefix) ? Text.count(own.get(prefix)) : UNKNOWN)));
        }
        survey.silent()
                .keySet()
                .forEach(shard -> table.row(
                        shard.name(),
                        cells(
                                Text.count(shard.slots().cardinality()),
                                UNKNOWN,
                                prefixes.stream().map(prefix -> UNKNOWN))));
        table.row(
                "Total",
                cells(
                        Text.count(Slot.COUNT),
                        total(live, true),
                        prefixes.stream()
                                .map(prefix -> total(
                                        counts.stream()
                                                .mapToLong(each -> each.getOrDefault(prefix, 0L))
                                                .sum(),
                                        counts.stream().allMatch(each -> each.containsKey(prefix))))));
        table.print(out);
    }

    private String total(long sum, boolean countedByAll) {
        return (countedByAll && survey.silent().isEmpty() ? "" : "at least ") + Text.count(sum);
    }

    private void describe(Standing shard, Console console) {
        console.say(shard.name() + " is the primary of shard " + shard.id() + ".");
        console.say(
                "  Members: ",
                shard.primary().members().stream()
                        .map(member -> member.entry().name() + (member.up() ? "" : " (down)"))
                        .collect(Collectors.joining(", ")));
        console.say("  Slots:   ", ranges(shard.slots()));
        if (!shard.slots().isEmpty()) {
            console.say("  Feed:    ", shard.feedKey());
        }
        if (shard.isGiving()) {
            console.say(
                    "  Move:    ",
                    Text.format(
                            "slots %s to %s, %s",
                            shard.cluster().text("cluster_move_slots").replace(",", ", "),
                            nameOf(shard.cluster().text("cluster_move_to")),
                            shard.moveProgress()));
        } else if (!shard.failure().isEmpty()) {
            console.say("  Move:    ", "the last one was given up: " + shard.failure());
        }
        String giver = shard.cluster().text("cluster_import_from");
        if (!giver.isEmpty()) {
            console.say("  Move:    ", "receiving slots from " + nameOf(giver));
        }
    }

    /** Its id, if it does not serve. */
    private String nameOf(String id) {
        return survey.shards().stream()
                .filter(shard -> shard.id().equals(id))
                .map(Standing::name)
                .findFirst()
                .orElse("shard " + id);
    }

    /** Without the prefixes that it would not or could not count. */
    private static Map<String, Long> liveByPrefix(Standing shard) {
        Map<String, Long> counts = new HashMap<>();
        try (Wire wire = Wire.open(shard.primary().address(), Reading.PATIENCE_MILLIS)) {
            String prefixes =
                    Wire.fields(wire.call("CONFIG", "GET", "counted-prefixes")).getOrDefault("counted-prefixes", "");
            for (String prefix : prefixes.split(" ", -1)) {
                wire.attempt("KEYCOUNT", prefix)
                        .filter(count -> !prefix.isEmpty())
                        .ifPresent(count -> counts.put(prefix, (Long) count));
            }
            return counts;
        } catch (WireException e) {
            return counts;
        }
    }

    private static List<String> cells(String slots, String live, Stream<String> byPrefix) {
        return Stream.concat(Stream.of(slots, live), byPrefix).toList();
    }

    private static String ranges(BitSet slots) {
        return slots.isEmpty() ? "none" : new SlotSet(slots).toString().replace(",", ", ");
    }
}
