package dev.lapse.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Progress;
import dev.lapse.testing.ConsensusModel.Store;
import dev.lapse.testing.Odds.Delay;
import dev.lapse.testing.Odds.Mishap;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The truth about one quorum of a {@link ConsensusModel}: who leads, who votes, and what is committed. */
final class ModelQuorum {
    /** @param voters those from this entry on, if it changes them */
    record Offer(ModelLog from, Bytes entry, List<MemberAddress> voters, long dueNanos, CompletableFuture<Long> done) {}

    private final ConsensusModel model;
    private final List<MemberAddress> founders;
    private final String id;
    private final List<Bytes> committed = new ArrayList<>();
    private final NavigableMap<Long, List<MemberAddress>> votersFrom = new TreeMap<>();
    private final List<Offer> uncommitted = new ArrayList<>();
    private final ConsensusModel.Wait election;
    private ModelLog leader;
    private long term;
    private boolean termHasEntry;
    private Offer firstOfTerm;
    private boolean commitsHeld;

    ModelQuorum(ConsensusModel model, List<MemberAddress> founders) {
        this.model = model;
        this.founders = founders;
        String names =
                founders.stream().map(MemberAddress::name).sorted().toList().toString();
        id = UUID.nameUUIDFromBytes(names.getBytes(UTF_8)).toString().replace("-", "") + "0".repeat(8);
        election = model.new Wait();
        votersFrom.put(-1L, founders);
    }

    Set<MemberAddress> founders() {
        return Set.copyOf(founders);
    }

    String id() {
        return id;
    }

    /** Null while there is none. It may be cut off or paused. */
    ModelLog leader() {
        return leader;
    }

    long term() {
        return term;
    }

    long commitIndex() {
        return committed.size() - 1L;
    }

    Bytes entry(long index) {
        return committed.get((int) index);
    }

    int uncommittedEntries() {
        return uncommitted.size();
    }

    List<MemberAddress> voters() {
        return votersFrom.lastEntry().getValue();
    }

    List<MemberAddress> votersAt(long index) {
        return votersFrom.floorEntry(index).getValue();
    }

    void holdCommits(boolean held) {
        commitsHeld = held;
    }

    void seed(Store founder, byte[] snapshot) {
        committed.add(Bytes.EMPTY);
        founder.snapshot = snapshot;
        founder.snapshotIndex = founder.storedIndex = founder.commitIndex = 0;
    }

    /** Whether a leader that a majority follows is in touch with this member. */
    boolean vouchesFor(ModelLog member) {
        return termHasEntry && hasMajority(leader) && model.areInTouch(leader, member);
    }

    /** A wiped member has no quorum until it has caught up, and so no vote. */
    boolean hasMajority(ModelLog member) {
        int votes = 0;
        for (MemberAddress voter : voters()) {
            votes += hasVoteOf(member, model.logAt(voter.port())) ? 1 : 0;
        }
        return votes > voters().size() / 2;
    }

    List<ModelLog> votersInTouchWith(ModelLog member) {
        return logsOf(voters()).filter(log -> hasVoteOf(member, log)).toList();
    }

    private boolean hasVoteOf(ModelLog member, ModelLog voter) {
        return model.areInTouch(member, voter) && voter.store().quorum == this;
    }

    /** The offer of a leader that has been replaced goes nowhere. */
    void offer(Offer offer) {
        if (offer.from() == leader) {
            uncommitted.add(offer);
        } else {
            offer.from().mislay(offer);
        }
    }

    void resign(ModelLog member) {
        if (member == leader) {
            leader = null;
        }
    }

    void step() {
        if (term == 0) {
            found();
            return;
        }
        boolean isLed = hasMajority(leader);
        List<ModelLog> candidates = isLed ? List.of() : candidates();
        if (election.isOver(!candidates.isEmpty(), Delay.ELECTION) || (voters().size() == 1 && !candidates.isEmpty())) {
            ModelLog heir = candidates.get((int) model.odds().between(0, candidates.size() - 1));
            boolean inherits = !uncommitted.isEmpty() && model.happens(Mishap.INHERITED_ENTRIES, heir.address());
            elect(heir, inherits ? (int) model.odds().between(1, uncommitted.size()) : 0);
        }
        if (leader != null) {
            followers().forEach(this::catchUp);
            while (!commitsHeld
                    && !uncommitted.isEmpty()
                    && hasMajority(leader)
                    && model.isDue(uncommitted.get(0).dueNanos())) {
                commit(uncommitted.remove(0));
            }
        }
    }

    private void found() {
        List<ModelLog> present = logsOf(founders).toList();
        if (present.size() == founders.size()
                && present.stream().allMatch(log -> model.areInTouch(present.get(0), log))) {
            present.forEach(log -> log.store().quorum = this);
            elect(present.get(0), 0);
        }
    }

    private List<ModelLog> candidates() {
        return logsOf(voters())
                .filter(log -> log.store().quorum == this && log.store().storedIndex == commitIndex())
                .filter(this::hasMajority)
                .toList();
    }

    /** The last leader is not told. Of its uncommitted entries the heir has the first few, and the rest are mislaid. */
    void elect(ModelLog heir, int inheritedEntries) {
        assertThat(hasMajority(heir)).as("%s has a majority", heir.address()).isTrue();
        List<Offer> lost = uncommitted.subList(Math.min(inheritedEntries, uncommitted.size()), uncommitted.size());
        lost.forEach(offer -> offer.from().mislay(offer));
        lost.clear();
        term++;
        termHasEntry = false;
        model.trace(heir.address(), "is elected for term " + term + " at index " + commitIndex());
        heir.store().storedIndex = commitIndex();
        heir.elected(term);
        leader = heir;
        firstOfTerm = new Offer(heir, Bytes.EMPTY, null, model.after(Delay.COMMIT), new CompletableFuture<>());
        uncommitted.add(firstOfTerm);
        uncommitted.addAll(heir.takeStrays());
    }

    /** Those that the leader reaches, a newcomer included. */
    private List<ModelLog> followers() {
        return logsOf(leader.withNewcomer(voters()))
                .filter(log -> log != leader && model.areInTouch(leader, log))
                .filter(log -> log.store().quorum == null || log.store().quorum == this)
                .toList();
    }

    private void catchUp(ModelLog follower) {
        Store source = leader.store();
        Store store = follower.store();
        store.quorum = this;
        if (store.storedIndex < source.snapshotIndex
                || (store.commitIndex < source.snapshotIndex
                        && model.happens(Mishap.NEEDLESS_SNAPSHOT, follower.address()))) {
            follower.install(source.snapshotIndex, source.snapshot);
        }
        store.storedIndex = commitIndex();
    }

    private void commit(Offer offer) {
        committed.add(offer.entry());
        termHasEntry |= offer.equals(firstOfTerm);
        votersInTouchWith(leader).forEach(log -> log.store().storedIndex = commitIndex());
        if (offer.voters() != null) {
            votersFrom.put(commitIndex(), offer.voters());
            followers().forEach(this::catchUp);
            model.trace(leader.address(), "commits the voters " + offer.voters());
        }
        offer.done().complete(commitIndex());
        offer.from().wake();
        leader.committedUpTo(commitIndex(), termHasEntry);
        if (!voters().contains(leader.address())) {
            leader.stopLeading();
        }
    }

    List<Progress> progressSeenBy(ModelLog viewer) {
        long known = viewer.store().commitIndex;
        List<MemberAddress> voters = votersAt(known);
        return viewer.withNewcomer(voters).stream()
                .map(member -> {
                    long commit = member.equals(viewer.address()) ? known : viewer.lastHeardOf(member);
                    return new Progress(member, voters.contains(member), commit, commit);
                })
                .toList();
    }

    private Stream<ModelLog> logsOf(List<MemberAddress> members) {
        return members.stream().map(member -> model.logAt(member.port())).filter(Objects::nonNull);
    }
}
