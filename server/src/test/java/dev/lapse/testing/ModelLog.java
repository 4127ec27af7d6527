package dev.lapse.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.Progress;
import dev.lapse.consensus.Setup;
import dev.lapse.consensus.Standing;
import dev.lapse.testing.ConsensusModel.Store;
import dev.lapse.testing.ModelQuorum.Offer;
import dev.lapse.testing.Odds.Delay;
import dev.lapse.testing.Odds.Mishap;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What one running member of a {@link ConsensusModel} believes, which may be out of date. It fails a caller's misuse. */
final class ModelLog implements Consensus {
    private static final long READ_INDEX_TIMEOUT_NANOS = SECONDS.toNanos(1);
    private static final long HANDOVER_TIMEOUT_NANOS = SECONDS.toNanos(1);
    private static final long NEWCOMER_TIMEOUT_NANOS = SECONDS.toNanos(10);

    private record News(long term, MemberAddress leader, long commitIndex, long dueNanos) {}

    private final ConsensusModel model;
    private final Setup setup;
    private final FakeDisk disk;
    private final Store store;
    private final ConsensusModel.Wait doubt;
    private final Map<MemberAddress, Long> heardOf = new HashMap<>();
    private final List<Offer> strays = new ArrayList<>();

    /** Each is tried at every step, until it says that it is done. */
    private final List<BooleanSupplier> errands = new ArrayList<>();

    /** The futures that fail when it stops leading. */
    private final List<CompletableFuture<Long>> promisedAsLeader = new ArrayList<>();

    private MemberAddress leader;
    private boolean leads;
    private News news;
    private MemberAddress newcomer;
    private CompletableFuture<Long> membershipChange = CompletableFuture.completedFuture(0L);
    private CompletableFuture<Long> handover = CompletableFuture.completedFuture(0L);
    private boolean readingEntry;
    private boolean entryWasRead;
    private boolean paused;
    private boolean closed;
    private String fault;

    ModelLog(ConsensusModel model, Setup setup, FakeDisk disk, Store store) {
        this.model = model;
        this.setup = setup;
        this.disk = disk;
        this.store = store;
        doubt = model.new Wait();
    }

    @Override
    public Standing standing() {
        progressMeanwhile();
        String id = store.quorum == null ? null : store.quorum.id();
        return new Standing(id, store.term, leader, leads, store.commitIndex, store.snapshotIndex, waitingFor(), fault);
    }

    private String waitingFor() {
        if (store.quorum == null) {
            return setup.founders().contains(address()) ? "the other founders" : "a quorum to add it";
        }
        return store.quorum.votersAt(store.commitIndex).contains(address()) ? null : "a quorum to add it";
    }

    @Override
    public List<Progress> members() {
        return store.quorum == null ? List.of() : store.quorum.progressSeenBy(this);
    }

    @Override
    public CompletableFuture<?> append(Bytes entry) {
        assertThat(entry.length()).as("an entry's length").isBetween(1, MAX_ENTRY_BYTES);
        progressMeanwhile();
        if (!isLeader() || !handover.isDone()) {
            return refusal("this member does not lead");
        }
        CompletableFuture<Long> done = promiseAsLeader();
        if (model.happens(Mishap.LOST_ENTRY, address())) {
            at(model.after(Delay.NEWS), () -> fail(done, "the entry was lost"));
        } else {
            // Not copied, so that a caller who goes on using the bytes is found out.
            store.quorum.offer(new Offer(this, entry, null, model.after(Delay.COMMIT), done));
        }
        return done;
    }

    @Override
    public Bytes committed(long index) {
        progressMeanwhile();
        if (index <= store.snapshotIndex || index > store.commitIndex || readingEntry) {
            return null;
        }
        if (!entryWasRead && model.happens(Mishap.UNREAD_ENTRY, address())) {
            readingEntry = true;
            entryWasRead = true;
            at(model.after(Delay.ENTRY_READ), () -> readingEntry = false);
            return null;
        }
        entryWasRead = false;
        return store.quorum.entry(index);
    }

    @Override
    public CompletableFuture<Long> readIndex() {
        progressMeanwhile();
        if (store.quorum == null || fault != null) {
            return refusal("this server takes no part in a quorum");
        }
        CompletableFuture<Long> done = new CompletableFuture<>();
        long index = store.quorum.commitIndex();
        long dueNanos = model.after(Delay.READ_INDEX);
        long timeoutNanos = model.now() + READ_INDEX_TIMEOUT_NANOS;
        boolean doomed = model.happens(Mishap.FAILED_READ_INDEX, address());
        errands.add(() -> {
            boolean due = model.isDue(dueNanos);
            if (due && !doomed && store.quorum.vouchesFor(this)) {
                done.complete(index);
            } else if ((due && doomed) || model.isDue(timeoutNanos)) {
                fail(done, "no leader vouches for the commit index");
            }
            return done.isDone();
        });
        return done;
    }

    @Override
    public Snapshot openSnapshot() {
        progressMeanwhile();
        return store.snapshot == null
                ? null
                : new Snapshot(store.snapshotIndex, new ByteArrayInputStream(store.snapshot));
    }

    @Override
    public CompletableFuture<?> keepSnapshot(long index, String file) {
        assertThat(index).as("the index of a snapshot").isBetween(0L, store.commitIndex);
        CompletableFuture<Long> done = new CompletableFuture<>();
        at(model.after(Delay.KEEPING_SNAPSHOT), () -> {
            try {
                byte[] content = disk.getSynced(file);
                disk.delete(file);
                if (index > store.snapshotIndex) {
                    model.trace(address(), "keeps a snapshot at index " + index);
                    store.snapshot = content;
                    store.snapshotIndex = index;
                }
                done.complete(index);
            } catch (IOException e) {
                fail(done, "cannot keep the snapshot: " + e.getMessage());
            }
        });
        return done;
    }

    @Override
    public CompletableFuture<?> add(MemberAddress member) {
        if (!leads || !membershipChange.isDone()) {
            return refusal("this member does not lead, or is changing the members already");
        }
        if (store.quorum.voters().contains(member)) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Long> done = promiseAsLeader();
        membershipChange = done;
        newcomer = member;
        long timeoutNanos = model.now() + NEWCOMER_TIMEOUT_NANOS;
        errands.add(() -> {
            ModelLog log = model.logAt(member.port());
            if (!done.isDone() && model.areInTouch(this, log) && log.store.quorum == store.quorum) {
                offerVoters(withNewcomer(store.quorum.voters()), done);
                return true;
            }
            if (model.isDue(timeoutNanos)) {
                fail(done, member + " does not answer, or belongs to another quorum");
            }
            return done.isDone();
        });
        return done;
    }

    @Override
    public CompletableFuture<?> remove(MemberAddress member) {
        if (!leads || !membershipChange.isDone()) {
            return refusal("this member does not lead, or is changing the members already");
        }
        List<MemberAddress> rest = new ArrayList<>(store.quorum.voters());
        if (member.equals(address()) || !rest.remove(member)) {
            return refusal(member + " is not another member");
        }
        membershipChange = promiseAsLeader();
        newcomer = null;
        offerVoters(rest, membershipChange);
        return membershipChange;
    }

    private void offerVoters(List<MemberAddress> voters, CompletableFuture<Long> done) {
        store.quorum.offer(new Offer(this, Bytes.EMPTY, voters, model.after(Delay.COMMIT), done));
    }

    @Override
    public CompletableFuture<?> handOver(MemberAddress heir) {
        if (!leads || !handover.isDone()) {
            return refusal("this member does not lead, or is handing over already");
        }
        if (address().equals(heir)) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Long> done = new CompletableFuture<>();
        handover = done;
        long timeoutNanos = model.now() + HANDOVER_TIMEOUT_NANOS;
        ModelQuorum quorum = store.quorum;
        long term = store.term;
        errands.add(() -> {
            ModelLog able = quorum.votersInTouchWith(this).stream()
                    .filter(log -> log != this && (heir == null || heir.equals(log.address())))
                    .findFirst()
                    .orElse(null);
            if (able != null && quorum.term() == term && quorum.leader() == this && quorum.hasMajority(this)) {
                quorum.elect(able, quorum.uncommittedEntries());
            }
            if (leader != null && !isLeader() && (heir == null || heir.equals(leader))) {
                done.complete(store.commitIndex);
            } else if (model.isDue(timeoutNanos)) {
                fail(done, "no other member took over");
            }
            return done.isDone();
        });
        return done;
    }

    @Override
    public void close() {
        closed = true;
        stopLeading();
        model.closed(this);
    }

    MemberAddress address() {
        return setup.self();
    }

    Store store() {
        return store;
    }

    boolean isAwake() {
        return !paused && !closed && fault == null;
    }

    void pause(boolean paused) {
        this.paused = paused;
    }

    void breakDown(String cause) {
        fault = cause;
        stopLeading();
    }

    List<MemberAddress> withNewcomer(List<MemberAddress> voters) {
        return newcomer == null || membershipChange.isDone() || voters.contains(newcomer)
                ? voters
                : Stream.concat(voters.stream(), Stream.of(newcomer)).toList();
    }

    long lastHeardOf(MemberAddress member) {
        return heardOf.getOrDefault(member, -1L);
    }

    void step() {
        if (paused) {
            return;
        }
        if (store.quorum != null && fault == null) {
            listen(store.quorum);
        }
        for (BooleanSupplier errand : List.copyOf(errands)) {
            if (errand.getAsBoolean()) {
                errands.remove(errand);
                wake();
            }
        }
    }

    private void listen(ModelQuorum quorum) {
        ModelLog source = quorum.leader();
        boolean inTouch = model.areInTouch(this, source);
        // One that was removed hears of that, and of nothing after it.
        boolean concerned = inTouch
                && (source.withNewcomer(quorum.voters()).contains(address())
                        || quorum.votersAt(store.commitIndex).contains(address()));
        if (concerned && source != this && news == null) {
            News latest = new News(quorum.term(), source.address(), source.store.commitIndex, 0);
            if (latest.term > store.term || leader == null || latest.commitIndex > store.commitIndex) {
                news = new News(latest.term, latest.leader, latest.commitIndex, model.after(Delay.NEWS));
            }
        }
        if (news != null && model.isDue(news.dueNanos)) {
            learn(news);
            news = null;
        }
        if (concerned) {
            source.heardOf.put(address(), store.commitIndex);
            heardOf.putAll(source.heardOf);
        }
        boolean reassured = source == this ? quorum.hasMajority(this) : concerned;
        if (doubt.isOver(leader != null && !reassured, Delay.DOUBT)) {
            model.trace(address(), "knows of no leader");
            stopLeading();
        }
    }

    private void learn(News heard) {
        if (heard.term >= store.term) {
            stopLeading();
            store.term = heard.term;
            leader = heard.leader;
            store.commitIndex = Math.max(store.commitIndex, heard.commitIndex);
        }
        model.changed();
    }

    void elected(long term) {
        stopLeading();
        store.term = term;
        leader = address();
    }

    void committedUpTo(long index, boolean inItsTerm) {
        store.commitIndex = index;
        leads = inItsTerm;
        wake();
    }

    void stopLeading() {
        if (store.quorum != null) {
            store.quorum.resign(this);
        }
        leader = null;
        leads = false;
        promisedAsLeader.forEach(promise -> fail(promise, "this member stopped leading"));
        promisedAsLeader.clear();
        wake();
    }

    void install(long index, byte[] snapshot) {
        model.trace(address(), "is sent a snapshot at index " + index);
        if (isLeader()) {
            stopLeading();
        }
        store.snapshot = snapshot;
        store.snapshotIndex = index;
        store.commitIndex = Math.max(store.commitIndex, index);
        wake();
    }

    /** An offer of its own that no leader has. */
    void mislay(Offer offer) {
        if (!offer.entry().isEmpty()) {
            strays.add(offer);
        }
    }

    List<Offer> takeStrays() {
        boolean found = !strays.isEmpty() && model.happens(Mishap.STRAY_ENTRIES, address());
        List<Offer> taken = found ? List.copyOf(strays) : List.of();
        strays.clear();
        return taken;
    }

    void wake() {
        model.changed();
        if (!closed) {
            setup.wake().run();
        }
    }

    private boolean isLeader() {
        return address().equals(leader);
    }

    private void progressMeanwhile() {
        if (model.odds().happens(Mishap.PROGRESS_IN_A_TURN)) {
            model.step();
        }
    }

    private void at(long dueNanos, Runnable action) {
        errands.add(() -> {
            boolean due = model.isDue(dueNanos);
            if (due) {
                action.run();
            }
            return due;
        });
    }

    private CompletableFuture<Long> promiseAsLeader() {
        promisedAsLeader.removeIf(CompletableFuture::isDone);
        CompletableFuture<Long> promise = new CompletableFuture<>();
        promisedAsLeader.add(promise);
        return promise;
    }

    private CompletableFuture<Long> refusal(String reason) {
        wake();
        return CompletableFuture.failedFuture(new ConsensusException(reason));
    }

    private static void fail(CompletableFuture<?> future, String reason) {
        future.completeExceptionally(new ConsensusException(reason));
    }
}
