package dev.lapse.keyspace.expiry;

import static dev.lapse.store.RecordStore.NONE;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Actor;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.PerishableKeys;
import dev.lapse.resp.Request;
import dev.lapse.value.Value;
import dev.lapse.value.hash.HashValue;

/** The one place that decides what a lookup finds: the key, nothing because it is hidden, or nothing once removed. */
public final class Gate {
    private enum Verdict {
        SHOW,
        HIDE,
        REMOVE
    }

    private final Keyspace keyspace;

    public Gate(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    /** The key's record, or {@code NONE} if the command must treat it as absent. */
    public int find(Database database, Bytes key, boolean toWrite) {
        int ref = database.locate(key);
        if (ref == NONE) {
            return NONE;
        }
        if (!database.isDead(ref)) {
            // One batch only: a million fields that are due at once must not hold a write up.
            return hasFieldsToRemove(database, ref, key, toWrite)
                    ? keyspace.reaper.expireFields(database, ref, key)
                    : ref;
        }
        Verdict verdict = verdictOnDead(database.contents.isLocal(ref), toWrite);
        if (verdict == Verdict.REMOVE) {
            keyspace.noteOwnChange();
            keyspace.reaper.expire(database, ref, key);
        }
        return verdict == Verdict.SHOW ? ref : NONE;
    }

    /** The value of a record that {@link #find} let through, with its dead fields hidden from those who may not see. */
    public Value open(Database database, int ref) {
        Value value = database.contents.value(ref);
        if (value instanceof HashValue hash) {
            boolean shown = verdictOnDead(database.contents.isLocal(ref), false) == Verdict.SHOW;
            hash.hideBefore(shown ? HashValue.SHOW_ALL : keyspace.now());
        }
        return value;
    }

    /** Whether a command that lists keys may remove the dead ones that it meets, as Redis's do. */
    public boolean listingRemovesGhosts() {
        return keyspace.mode().countsGhosts() && verdictOnDead(false, false) == Verdict.REMOVE;
    }

    private Verdict verdictOnDead(boolean local, boolean toWrite) {
        if (keyspace.actor() == Actor.REPLAY) {
            return Verdict.SHOW;
        }
        if (keyspace.isReplica() && !local && !toWrite) {
            return keyspace.mode().replicaServesGhosts() ? Verdict.SHOW : Verdict.HIDE;
        }
        // A write is replayed with every stored key in sight, so what it only reads has to go first as well.
        boolean inWrite = toWrite || keyspace.actor() == Actor.WRITER;
        return keyspace.areRemovalsHeld() && !inWrite ? Verdict.HIDE : Verdict.REMOVE;
    }

    /**
     * A write may depend on a field being gone, so the replicas must hear of that first. Every field that it can depend
     * on is among the words of its request.
     */
    public int withoutDeadFieldsNamed(Database database, int ref, Bytes key, Request request) {
        return hasFieldsToRemove(database, ref, key, true)
                ? keyspace.reaper.expireFields(database, ref, key, request.words())
                : ref;
    }

    /** A read only hides dead fields. */
    private boolean hasFieldsToRemove(Database database, int ref, Bytes key, boolean toWrite) {
        if (database.contents.perishables.isEmpty() || keyspace.actor() != Actor.WRITER) {
            return false;
        }
        PerishableKeys.Item item = database.contents.perishables.get(key);
        return item != null
                && item.firstFieldDeadline() < keyspace.now()
                && verdictOnDead(database.contents.isLocal(ref), toWrite) == Verdict.REMOVE;
    }
}
