package dev.lapse.quorum;

import dev.lapse.bytes.Bytes;
import dev.lapse.journal.EffectStream;
import dev.lapse.journal.Journal;
import dev.lapse.journal.JournalReader;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.quorum.LogEntry.Kind;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * This member's time as the primary. It is the journal's reader: each commit point puts the new effects into an entry, and the
 * watermark moves when that is committed.
 *
 * <p>Reads have positions too. An entry that is committed after them shows that no one else had taken over, and where there
 * is none, a read index does.
 */
final class Reign {
    /** Enough for a {@code WAIT} that is a few seconds late. An older one counts by a later entry. */
    private static final int KEPT_INDEXES = 1024;

    private final Keyspace keyspace;
    private final Journal journal;
    private final Proposals proposals;
    private final SharedUsers users;
    private final ReadIndex readIndex;
    private final NavigableMap<Long, Long> indexByPosition = new TreeMap<>();
    private final NavigableMap<Long, Long> offsetByIndex = new TreeMap<>();
    private long safePosition;
    private long readPosition;
    private long appliedIndex;
    private boolean tickIsDue;
    private boolean progressed;

    /** It begins with the commit of its claim, at this index. */
    Reign(Keyspace keyspace, Proposals proposals, SharedUsers users, ReadIndex readIndex, long claimIndex) {
        this.keyspace = keyspace;
        this.journal = keyspace.journal();
        this.proposals = proposals;
        this.users = users;
        this.readIndex = readIndex;
        this.safePosition = journal.position();
        this.appliedIndex = claimIndex;
        indexByPosition.put(safePosition, claimIndex);
    }

    /** As {@link JournalReader#catchUp}. */
    long catchUp() {
        boolean unconfirmed = journal.position() > safePosition;
        int effectBytes = journal.replicas().pending().length();
        if (effectBytes > 0 || users.haveChanged() || tickIsDue || (unconfirmed && mayHaveShownKeysDead())) {
            if (proposals.areReadyFor(effectBytes)) {
                propose();
            }
        } else if (unconfirmed && proposals.isEmpty() && !readIndex.isOpen()) {
            readPosition = journal.position();
            readIndex.ask();
            // Under a lease the answer is there already.
            applied(appliedIndex);
        }
        return safePosition;
    }

    /** Puts all changes so far into entries. */
    void propose() {
        tickIsDue = false;
        // Not the clock's time: a long script may be running, and still acts at this one.
        long millis = keyspace.now();
        if (users.haveChanged()) {
            proposals.add(Kind.USERS, users.takeChange(proposals.last().id().sequence() + 1), millis, 0);
        }
        EffectStream effects = journal.replicas();
        proposals.add(Kind.EFFECTS, effects.pending().view(), millis, journal.position());
        effects.drained();
    }

    /** After the effects so far. */
    void proposeState(Bytes change) {
        proposeAnyChanges();
        proposals.add(Kind.STATE, change, keyspace.now(), 0);
    }

    /** An entry now and then keeps the followers' time fresh, and shows who is up. */
    void tick() {
        tickIsDue |= proposals.isEmpty();
    }

    void committed(Proposals.Proposal proposal, long index) {
        progressed = true;
        if (proposal.entry.kind() == Kind.EFFECTS && !proposal.entry.continues()) {
            safePosition = Math.max(safePosition, proposal.position);
            indexByPosition.putIfAbsent(proposal.position, index);
            if (indexByPosition.size() > KEPT_INDEXES) {
                indexByPosition.pollFirstEntry();
            }
        }
    }

    void applied(long index) {
        appliedIndex = index;
        if (readIndex.isMetBy(index)) {
            progressed = true;
            safePosition = Math.max(safePosition, readPosition);
        }
    }

    /** The index that a member must have to have this position, or -1 while that is not safe. */
    long indexAt(long position) {
        Map.Entry<Long, Long> covering = indexByPosition.ceilingEntry(position);
        return position > safePosition ? -1 : (covering == null ? indexByPosition.lastEntry() : covering).getValue();
    }

    /** The replication offset of a member that has the log up to this index, or 0 if that was too long ago. */
    long offsetAt(long index) {
        Map.Entry<Long, Long> last = offsetByIndex.floorEntry(index);
        return last == null ? 0 : last.getValue();
    }

    void noteOffset(long index, long offset) {
        offsetByIndex.put(index, offset);
        if (offsetByIndex.size() > KEPT_INDEXES) {
            offsetByIndex.pollFirstEntry();
        }
    }

    long uncommittedBytes() {
        return proposals.bytes() + journal.replicas().pending().length();
    }

    /** Whether all that it has done is committed or confirmed. */
    boolean isSettled() {
        return safePosition == journal.position() && uncommittedBytes() == 0;
    }

    /** Whether it has waited in vain since this was last asked. */
    boolean hasStalled() {
        boolean stalled = !progressed && !isSettled();
        progressed = false;
        return stalled;
    }

    void end() {
        readIndex.drop();
        proposeAnyChanges();
    }

    private void proposeAnyChanges() {
        if (users.haveChanged() || !journal.replicas().pending().isEmpty()) {
            propose();
        }
    }

    /** A count leaves out a dead key that is still stored. Followers and heirs must then know that time too. */
    private boolean mayHaveShownKeysDead() {
        long now = keyspace.now();
        return now > proposals.last().millis() && keyspace.earliestDeadlineUpTo(now) < now;
    }
}
