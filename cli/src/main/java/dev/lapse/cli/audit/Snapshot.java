package dev.lapse.cli.audit;

import dev.lapse.cli.text.Text;
import dev.lapse.rdb.RdbReader;
import dev.lapse.value.Deadlines;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * An RDB, judged at the time that it was saved.
 *
 * @param product what wrote it
 * @param keepsGhosts false if the writer is one that leaves expired keys out of its snapshots
 */
record Snapshot(Census census, String product, boolean keepsGhosts) {
    private static final Set<String> FACTS = Set.of("ctime", "redis-ver", "valkey-ver", "lapse-ver");

    /** The fallback time serves for a snapshot that does not record its own, as those before Redis 3.2 do not. */
    static Snapshot read(InputStream source, long fallbackMillis, Settings settings, Progress progress)
            throws IOException {
        RdbReader reader = RdbReader.openWithoutValues(source);
        Map<String, String> facts = new HashMap<>();
        Tally tally = new Tally(settings.prefixDepth);
        long savedMillis = fallbackMillis;
        long keys = 0;
        long doubtful = 0;
        long offset = reader.uncompressedOffset();
        long strings = 0;
        for (RdbReader.Kind kind = reader.next(); kind != RdbReader.Kind.END; kind = reader.next()) {
            if (kind == RdbReader.Kind.AUX && FACTS.contains(reader.key().toString())) {
                facts.put(reader.key().toString(), reader.string().toString());
                savedMillis = savedMillis(facts, fallbackMillis);
            } else if (kind == RdbReader.Kind.KEY) {
                long deadline = reader.effectiveDeadline();
                long millisLeft = Math.max(0, deadline) - savedMillis;
                Horizon horizon = deadline == Deadlines.NEVER ? Horizon.NONE : Horizon.of(millisLeft);
                long parts = reader.typeName().equals("string") ? 0 : Math.max(1, reader.strings() - strings - 1);
                Size size = Size.ofRecord(reader.uncompressedOffset() - offset, parts);
                tally.add(reader.key(), horizon, size);
                // The time of saving is cut to whole seconds, so a key due within that second may have been dead.
                if (millisLeft >= 0 && millisLeft < 1000) {
                    tally.doubt(reader.key(), size);
                    doubtful++;
                }
                progress.advance(++keys);
            }
            offset = reader.uncompressedOffset();
            strings = reader.strings();
        }
        return conclude(tally, facts, savedMillis, doubtful);
    }

    private static long savedMillis(Map<String, String> facts, long fallbackMillis) throws IOException {
        String seconds = facts.get("ctime");
        if (seconds != null && !seconds.matches("\\d{1,12}")) {
            throw new IOException("the time of saving is not a number");
        }
        return seconds == null ? fallbackMillis : Long.parseLong(seconds) * 1000;
    }

    private static Snapshot conclude(Tally tally, Map<String, String> facts, long savedMillis, long doubtful) {
        Sum dead = tally.total(true);
        long stored = Math.round(dead.count() + tally.total(false).count());
        long withDeadline = stored - Math.round(tally.at(Horizon.NONE).count());
        boolean dated = facts.containsKey("ctime");
        boolean exact = dated && doubtful == 0;
        Figure ghosts =
                exact ? Figure.exact(Math.round(dead.count())) : Figure.estimate(dead.count(), (double) doubtful);
        String method = Text.format(
                "Every key of the snapshot, judged at %s, %s.%s",
                Instant.ofEpochMilli(savedMillis),
                dated ? "when it was saved" : "when its file was last changed",
                doubtful == 0 ? "" : Text.format(" %,d keys were due within that second and count as live.", doubtful));
        Census.Breakdown breakdown = new Census.Breakdown(tally, exact && !tally.overflowed(), true);
        Census census = new Census(stored, withDeadline, ghosts, dead.bytes(), breakdown, method);
        String version = facts.getOrDefault("redis-ver", "");
        boolean keepsGhosts = facts.containsKey("valkey-ver") || (dated && Versions.savesGhosts(version));
        return new Snapshot(census, product(facts), keepsGhosts);
    }

    private static String product(Map<String, String> facts) {
        for (String name : new String[] {"Lapse", "Valkey", "Redis"}) {
            String version = facts.get(name.toLowerCase(Locale.ROOT) + "-ver");
            if (version != null && version.matches("[\\w.-]{1,32}")) {
                return name + " " + version;
            }
        }
        return "Redis before 3.2";
    }
}
