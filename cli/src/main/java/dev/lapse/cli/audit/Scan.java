package dev.lapse.cli.audit;

import dev.lapse.bytes.Bytes;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Text;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Counts ghosts by subtraction. No command lists them, but {@code INFO} counts them and {@code SCAN} leaves them out.
 *
 * <p>A scan may stop early. Redis walks its table in the order of the cursor's reversed bits, and keys are spread evenly
 * over the table, so the cursor tells what share of all keys the scan has passed.
 */
final class Scan {
    private static final int PAGE_KEYS = 1000;

    /** Listing a key is cheap. Asking for its deadline and size is not, so only this many a database are asked about. */
    private static final int MAX_EXAMINED_KEYS = 100_000;

    private final Wire wire;
    private final Settings settings;
    private final Progress progress;
    private final Info before;
    private final Tally tally;
    private final int pageKeys;
    private final boolean sizesAvailable;
    private long seen;
    private double live;
    private boolean complete = true;
    private boolean examinedAll = true;
    private double variance;
    private long firstDeathMillis = Long.MAX_VALUE;

    Scan(Wire wire, Settings settings, Progress progress) {
        this.wire = wire;
        this.settings = settings;
        this.progress = progress;
        this.before = wire.info();
        this.tally = new Tally(settings.prefixDepth);
        this.pageKeys = Math.min(PAGE_KEYS, settings.keysPerSecond);
        if (before.isCluster()) {
            wire.call("READONLY");
        }
        this.sizesAvailable = offersMemoryUsage();
    }

    private boolean offersMemoryUsage() {
        try {
            wire.call("MEMORY", "USAGE", "any-key");
            return true;
        } catch (WireException e) {
            // A node redirects only a command that it knows and allows.
            return e.getMessage().contains(": MOVED ");
        }
    }

    Census run() throws InterruptedException {
        progress.begin("Scanning " + wire.address());
        for (Map.Entry<Integer, Info> db : before.numbered("db").entrySet()) {
            wire.call("SELECT", db.getKey());
            scanDatabase(db.getValue().number("keys"));
        }
        Info after = wire.info();
        long writes =
                Math.abs(after.number("rdb_changes_since_last_save") - before.number("rdb_changes_since_last_save"));
        // Scanning a primary removes its ghosts, so only what it stored at the start includes them.
        Census census = Census.of(before.isReplica() ? after : before);
        long growth = census.stored() - before.storedKeys();
        boolean still = writes == 0 && after.storedKeys() == before.storedKeys() && nowMillis() < firstDeathMillis;
        boolean exact = complete && examinedAll && still;
        census = census.withBreakdown(new Census.Breakdown(tally, exact && !tally.overflowed(), false));
        if (census.ghosts() != null) {
            return census;
        }
        double ghosts = Math.max(0, census.stored() - live);
        // Of the keys that came or went during the scan, it saw about half.
        double margin = Sum.STANDARD_ERRORS * Math.sqrt(variance + writes) + Math.abs(growth) / 2.0;
        Figure figure = exact ? Figure.exact(Math.round(ghosts)) : Figure.estimate(ghosts, margin);
        return census.withGhosts(figure, method(still));
    }

    private void scanDatabase(long keysInInfo) throws InterruptedException {
        Tally sample = new Tally(settings.prefixDepth);
        // A cluster node's cursor also holds a slot, and tells no share.
        boolean mayStop = settings.sampleKeys > 0 && !before.isCluster();
        long cursor = 0;
        long asked = 0;
        long found = 0;
        do {
            long startNanos = System.nanoTime();
            List<?> page = wire.list("SCAN", Long.toUnsignedString(cursor), "COUNT", pageKeys);
            cursor = Long.parseUnsignedLong(Wire.text(page.get(0)));
            List<?> keys = (List<?>) page.get(1);
            boolean examining = found < MAX_EXAMINED_KEYS;
            examinedAll &= examining;
            found += examining ? examine(keys, sample) : keys.size();
            asked += pageKeys;
            progress.advance(seen + found);
            if (cursor != 0) {
                long shareNanos = TimeUnit.SECONDS.toNanos(pageKeys) / settings.keysPerSecond;
                TimeUnit.NANOSECONDS.sleep(startNanos + shareNanos - System.nanoTime());
            }
        } while (cursor != 0 && !(mayStop && asked >= settings.sampleKeys));

        double share = cursor == 0 ? 1 : sharePassed(cursor, found, keysInInfo);
        seen += found;
        live += found / share;
        complete &= cursor == 0;
        variance += (found + 1) * (1 - share) / (share * share);
        tally.addAll(sample, found / share / Math.max(1, sample.total(false).count()));
    }

    private double sharePassed(long cursor, long found, long keysInInfo) {
        if (!before.isLapse()) {
            return (Long.reverse(cursor) >>> 1) / 0x1p63;
        }
        double alive = (double) keysInInfo * before.number("live_keys") / before.keyspaceTotal("keys");
        return Math.min(1, Math.max(1, found) / Math.max(1, alive));
    }

    /** Returns how many of the keys are still alive. */
    private int examine(List<?> keys, Tally sample) {
        int alive = 0;
        long askedMillis = nowMillis();
        List<?> ttls =
                wire.pipeline(keys.stream().map(key -> List.of("PTTL", key)).toList());
        List<?> sizes = sizesAvailable
                ? wire.pipeline(keys.stream()
                        .map(key -> List.of("MEMORY", "USAGE", key))
                        .toList())
                : List.of();
        for (int i = 0; i < keys.size(); i++) {
            long ttlMillis = (Long) ttls.get(i);
            if (ttlMillis >= -1) {
                double bytes = sizesAvailable && sizes.get(i) instanceof Long size ? size.doubleValue() : 0;
                Horizon horizon = ttlMillis == -1 ? Horizon.NONE : Horizon.of(ttlMillis);
                sample.add(Bytes.wrap((byte[]) keys.get(i)), horizon, Size.of(bytes));
                alive++;
            }
            if (ttlMillis >= 0) {
                firstDeathMillis = Math.min(firstDeathMillis, askedMillis + Math.min(ttlMillis, Integer.MAX_VALUE));
            }
        }
        return alive;
    }

    private String method(boolean still) {
        String basis = complete
                ? "Stored keys less those that a full scan found alive."
                : "Stored keys less the live ones, scaled up from a sample of " + Text.count(seen) + ".";
        return still ? basis : basis + " Keys changed during the scan.";
    }

    private static long nowMillis() {
        return System.nanoTime() / 1_000_000;
    }
}
