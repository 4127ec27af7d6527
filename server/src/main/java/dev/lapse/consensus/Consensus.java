package dev.lapse.consensus;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One member's end of a replicated log. It elects a leader, and keeps the entries and a snapshot that stands for the oldest
 * of them. It knows nothing of what they mean.
 *
 * <p>Only the engine's thread calls it. No method but {@link #close} waits, and nothing calls back: the engine asks again
 * in its next turn, which {@link Setup#wake()} gives it whenever the standing changes, an entry can be had, or a future
 * completes. Nor does the log ever wait for the engine. A failed future has a {@link ConsensusException}.
 */
public interface Consensus extends AutoCloseable {
    /** The longest entry that may be appended. */
    int MAX_ENTRY_BYTES = (1 << 20) + (64 << 10);

    /** A snapshot that stands for every entry up to {@code index}. Whoever opened it closes it. */
    record Snapshot(long index, InputStream content) {}

    /** Cheap enough for every turn. */
    Standing standing();

    /** The members at present, those that are still catching up to vote included. */
    List<Progress> members();

    /**
     * Offers an entry, whose bytes the caller leaves alone from now on. The future fails if this member does not lead, or
     * stops leading. The entry may be committed all the same. Entries that are committed keep the order of their offers,
     * though one can be missing between two others.
     */
    CompletableFuture<?> append(Bytes entry);

    /**
     * The committed entry at this index, or null if there is none yet or it is still being read from the disk. It is empty
     * if the log made it for itself. Indexes begin at 0, and every one after {@link Standing#snapshotIndex()} can be had,
     * however often. The caller usually asks in order.
     */
    @Nullable
    Bytes committed(long index);

    /**
     * On any member: an index that is at least that of every entry which was committed, anywhere, before this call. It
     * fails, within a second or so, if no leader that a majority still follows can vouch for that.
     */
    CompletableFuture<Long> readIndex();

    /** The latest snapshot, whether this member took it or was sent it. Null if there is none. */
    @Nullable
    Snapshot openSnapshot() throws IOException;

    /**
     * Takes over a synced file, which holds the result of the committed entries up to this index, and drops entries that it
     * makes needless. The name is relative to {@link Setup#dir()}. A file that a later snapshot has overtaken is deleted.
     */
    CompletableFuture<?> keepSnapshot(long index, String file);

    /** On the leader: has a waiting server catch up, and then gives it a vote. It may take as long as that does. */
    CompletableFuture<?> add(MemberAddress member);

    /** On the leader, for another member. */
    CompletableFuture<?> remove(MemberAddress member);

    /** On the leader: completes once this member, or else the one that is furthest on, leads in its place. */
    CompletableFuture<?> handOver(@Nullable MemberAddress heir);

    @Override
    void close();
}
