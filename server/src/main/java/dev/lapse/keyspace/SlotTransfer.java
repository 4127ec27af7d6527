package dev.lapse.keyspace;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ExpirySettings;
import dev.lapse.keyspace.contents.Dataset;
import java.util.BitSet;
import java.util.List;

/** How the keys of whole slots leave the one database of a cluster's shard, or come into it, in one step. See {@link Annex}. */
public final class SlotTransfer {
    private final Keyspace keyspace;
    private final Database database;

    public SlotTransfer(Keyspace keyspace) {
        this.keyspace = keyspace;
        this.database = keyspace.database(0);
    }

    /** Whether no keys are being gathered or merged, so that others can be. */
    public boolean isIdle() {
        return database.annex == null;
    }

    public boolean isGathering() {
        return database.annex != null && database.annex.isGathering();
    }

    public boolean hasGathered() {
        return database.annex != null && database.annex.hasGathered();
    }

    public void gather(BitSet slots) {
        database.annex = new Annex(database, keyspace.newContents(), slots);
    }

    public void keepGathered() {
        requireNonNull(database.annex).keep();
    }

    /** Once it {@link #hasGathered}. */
    public void dropGathered() {
        Annex annex = requireNonNull(database.annex);
        annex.gatherStrays(Integer.MAX_VALUE);
        annex.contents.discard();
        database.annex = null;
        keyspace.countChange();
        keyspace.observer().replaced(List.of(database));
    }

    /** A database for commands to run in, which no client sees or hears of. It takes the dataset over. */
    public Database outOfSight(Dataset dataset) {
        return new Database(keyspace, 0, dataset.allContents().get(0));
    }

    public void discard(Database outOfSight) {
        outOfSight.contents.discard();
    }

    /** The keys are this server's from now on. They come from a clock that is this far behind at this time. */
    public void adopt(Database outOfSight, List<Bytes> countedPrefixes, long shiftMillis, long millis) {
        List<Bytes> wanted = keyspace.config.get(ExpirySettings.COUNTED_PREFIXES);
        if (!countedPrefixes.equals(wanted)) {
            outOfSight.counters().countPrefixes(wanted);
        }
        database.annex = new Annex(database, outOfSight.contents, shiftMillis, millis);
        keyspace.countChange();
        keyspace.observer().replaced(List.of(database));
    }

    /** Gathers or merges some keys, and returns whether there are more. */
    public boolean step() {
        Annex annex = database.annex;
        if (annex == null) {
            return false;
        }
        boolean more = annex.step();
        if (annex.isMerged()) {
            annex.contents.discard();
            database.annex = null;
        }
        return more;
    }
}
