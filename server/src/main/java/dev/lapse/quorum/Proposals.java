package dev.lapse.quorum;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.host.Clock;
import dev.lapse.quorum.LogEntry.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The entries that this member has made and that are not committed yet. */
final class Proposals {
    /** More than one helps only if they are large: each costs about as much as a thousand small writes. */
    private static final int MAX_OFFERED = 4;

    private static final int LARGE_BYTES = 64 * 1024;

    /** An entry, and the journal's position that is safe once it is committed. */
    static final class Proposal {
        final LogEntry entry;
        final long position;
        private final Bytes encoded;
        private @Nullable CompletableFuture<?> offer;
        private long offeredNanos;

        private Proposal(LogEntry entry, long position) {
            this.encoded = entry.encode();
            this.entry = entry.within(encoded);
            this.position = position;
        }
    }

    private final Consensus consensus;
    private final Clock clock;
    private final Deque<Proposal> queue = new ArrayDeque<>();
    private final Histogram commitMicros = new Histogram(2);
    private Checkpoint last = Checkpoint.START;
    private long bytes;

    Proposals(Consensus consensus, Clock clock) {
        this.consensus = consensus;
        this.clock = clock;
    }

    /** Where the data stands once all of them are committed. Its index means nothing. */
    Checkpoint last() {
        return last;
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    Histogram commitMicros() {
        return commitMicros;
    }

    /** Whether this member's data has effects that the log may never have. */
    boolean haveEffects() {
        return queue.stream()
                .anyMatch(proposal -> proposal.entry.kind() == Kind.EFFECTS
                        && !proposal.entry.body().isEmpty());
    }

    boolean haveState() {
        return queue.stream().anyMatch(proposal -> proposal.entry.kind() == Kind.STATE);
    }

    /** Whether effects of this size should go now, and not wait for others to join them. */
    boolean areReadyFor(int effectBytes) {
        return queue.isEmpty() || (effectBytes >= LARGE_BYTES && queue.size() < MAX_OFFERED);
    }

    /** Begins a reign after this entry. */
    void claim(EntryId predecessor, long reign, long millis, MemberAddress self) {
        last = new Checkpoint(-1, new EntryId(reign, predecessor.sequence() + 1), millis, self);
        enqueue(new LogEntry(Kind.CLAIM, last.id(), predecessor.reign(), millis, false, Bytes.of(self.toString())), 0);
        offer();
    }

    /** Copies the body into as many entries as it takes. */
    void add(Kind kind, Bytes body, long millis, long position) {
        long reign = last.id().reign();
        int from = 0;
        do {
            int to = (int) Math.min(body.length(), (long) from + LogEntry.MAX_BODY_BYTES);
            EntryId id = new EntryId(reign, last.id().sequence() + 1);
            last = new Checkpoint(-1, id, Math.max(millis, last.millis()), last.primary());
            enqueue(new LogEntry(kind, id, reign, last.millis(), to < body.length(), body.slice(from, to)), position);
            from = to;
        } while (from < body.length());
        offer();
    }

    /** Takes the first one off if it is this entry. */
    @Nullable
    Proposal takeCommitted(EntryId id) {
        Proposal first = queue.peek();
        if (first == null || !first.entry.id().equals(id)) {
            return null;
        }
        queue.remove();
        bytes -= first.encoded.length();
        commitMicros.recordValue(TimeUnit.NANOSECONDS.toMicros(clock.nanos() - first.offeredNanos));
        offer();
        return first;
    }

    /** Whether the log has turned down one that it has not committed since. */
    boolean wereRefused() {
        return queue.stream()
                .limit(MAX_OFFERED)
                .anyMatch(proposal -> proposal.offer != null && proposal.offer.isCompletedExceptionally());
    }

    void offerAgain() {
        queue.forEach(proposal -> proposal.offer = null);
        offer();
    }

    void clear() {
        queue.clear();
        bytes = 0;
    }

    private void enqueue(LogEntry entry, long position) {
        Proposal proposal = new Proposal(entry, position);
        queue.add(proposal);
        bytes += proposal.encoded.length();
    }

    private void offer() {
        Iterator<Proposal> first = queue.iterator();
        for (int i = 0; i < MAX_OFFERED && first.hasNext(); i++) {
            Proposal proposal = first.next();
            if (proposal.offer == null) {
                proposal.offeredNanos = clock.nanos();
                proposal.offer = consensus.append(proposal.encoded);
            }
        }
    }
}
