package dev.lapse.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.Consensus.Snapshot;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.Progress;
import dev.lapse.consensus.Setup;
import dev.lapse.consensus.Standing;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer.Division;
import org.apache.ratis.util.function.CheckedRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a member's parts together, and answers the engine from what they have published. */
final class RatisConsensus implements Consensus, Calls.Host {
    private static final Logger LOG = LoggerFactory.getLogger(RatisConsensus.class);

    private final Setup setup;
    private final MemberFolder folder;
    private final Seat seat;
    private final Snapshots snapshots;
    private final Workers workers;
    private final Links links;
    private final Followers followers = new Followers();
    private final Rosters rosters = new Rosters();
    private final Outcomes outcomes;
    private final EntryCache entries;
    private final Lease lease;
    private final Calls calls;
    private final Compaction compaction;
    private final Founding founding;
    private final RatisServer ratis;
    private final Membership membership;
    private final Steward steward;
    private final Map<RaftPeerId, MemberId> ids = new ConcurrentHashMap<>();
    private @Nullable Standing announced;

    RatisConsensus(Setup setup, MemberFolder folder, Seat seat, Snapshots snapshots, @Nullable GrpcTlsConfig tls)
            throws IOException {
        this.setup = setup;
        this.folder = folder;
        this.seat = seat;
        this.snapshots = snapshots;
        workers = new Workers(setup.self().name());
        links = new Links(setup.self().name(), GrpcUtil.buildSslContextForClient(tls));
        outcomes = new Outcomes(seat);
        entries = new EntryCache(seat, snapshots, workers.readAhead);
        lease = new Lease(seat, followers);
        calls = new Calls(seat, links);
        founding = new Founding(seat.self(), setup.founders());
        SnapshotReceiver receiver = new SnapshotReceiver(seat, snapshots, workers.snapshots);
        Transport.Parts parts =
                new Transport.Parts(seat, folder, new Gate(seat, folder, receiver), links, followers, lease, snapshots);
        compaction = new Compaction(parts, rosters);

        Parameters parameters = new Parameters();
        parts.addTo(parameters);
        if (tls != null) {
            GrpcConfigKeys.TLS.setConf(parameters, tls);
        }
        GrpcConfigKeys.Server.setServicesCustomizer(
                parameters, (server, types) -> links.share(server).addService(calls.service(this)));
        ratis = new RatisServer(
                seat,
                folder.root(),
                Tuning.of(setup),
                parameters,
                () -> new LogMachine(seat, entries, rosters, snapshots, receiver));
        membership = new Membership(parts, ratis, calls, workers.control);
        steward = new Steward(parts, ratis, founding, new Watch(calls, links, workers.control), membership);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure becomes the member's fault.
    void start() throws IOException {
        CompletableFuture<Boolean> listening = new CompletableFuture<>();
        // Queued first, so that an invitation cannot overtake it.
        workers.control.execute(orFail(() -> {
            if (listening.join() && seat.identity().quorumId() != null) {
                steward.resume();
            }
            founding.portIsOpen();
        }));
        try {
            ratis.listen(setup);
            listening.complete(true);
        } finally {
            listening.complete(false);
        }
        workers.snapshots.execute(orFail(() -> {
            snapshots.verify();
            snapshots.deleteOld();
        }));
        workers.control.scheduleWithFixedDelay(orFail(this::tick), 0, Timing.TICK, MILLISECONDS);
    }

    @Override
    public Standing standing() {
        Division division = seat.division();
        long term = 0;
        boolean leads = false;
        RaftPeerId leader = null;
        if (division != null) {
            do {
                term = division.getInfo().getCurrentTerm();
                leads = seat.leads(division);
                leader = leads ? division.getId() : division.getInfo().getLeaderId();
            } while (term != division.getInfo().getCurrentTerm());
        }
        long snapshotIndex = snapshots.index();
        return new Standing(
                seat.identity().quorumId(),
                term,
                leader == null ? null : idOf(leader).address(),
                leads,
                entries.commitIndex(),
                snapshotIndex,
                waitingFor(division),
                seat.fault());
    }

    @Override
    public List<Progress> members() {
        Division division = seat.division();
        if (division == null) {
            return List.of();
        }
        Map<RaftPeerId, Long> commits = new HashMap<>();
        for (CommitInfoProto commit : division.getCommitInfos()) {
            commits.put(RaftPeerId.valueOf(commit.getServer().getId()), commit.getCommitIndex());
        }
        RaftConfiguration conf = division.getRaftConf();
        // A wiped member is there twice, and the later one counts.
        Map<String, Progress> members = new TreeMap<>();
        Stream.of(
                        conf.getPreviousPeers().stream().map(RaftPeer::getId),
                        conf.getCurrentPeers().stream().map(RaftPeer::getId),
                        followers.all().stream().map(Appender::getFollowerId).filter(id -> conf.getPeer(id) == null))
                .flatMap(Function.identity())
                .forEach(id -> {
                    long commit = commits.getOrDefault(id, -1L);
                    Appender appender = followers.get(id);
                    long stored = id.equals(division.getId())
                            ? division.getRaftLog().getFlushIndex()
                            : appender == null ? commit : appender.getFollower().getMatchIndex();
                    MemberAddress address = idOf(id).address();
                    members.put(address.name(), new Progress(address, conf.getPeer(id) != null, stored, commit));
                });
        return List.copyOf(members.values());
    }

    @Override
    public CompletableFuture<?> append(Bytes entry) {
        return outcomes.of("Cannot append", workers.appends, () -> {
            if (entry.length() > MAX_ENTRY_BYTES) {
                throw new IOException("the entry has " + entry.length() + " bytes");
            }
            return ratis.append(seat.leading(), entry);
        });
    }

    @Override
    public @Nullable Bytes committed(long index) {
        return entries.get(index);
    }

    @Override
    public CompletableFuture<Long> readIndex() {
        Division division = seat.division();
        RaftPeerId leader = division == null ? null : division.getInfo().getLeaderId();
        CompletableFuture<Long> index;
        if (division == null || leader == null) {
            index = CompletableFuture.failedFuture(new ConsensusException("No primary is known."));
        } else {
            index = leader.equals(division.getId()) ? lease.readIndex(division) : calls.readIndex(idOf(leader));
        }
        // A wake would cost the engine a turn for every turn of reads.
        return index.isDone() && !index.isCompletedExceptionally()
                ? index
                : outcomes.of("No primary vouches for a read", Runnable::run, () -> index);
    }

    @Override
    public @Nullable Snapshot openSnapshot() throws IOException {
        return snapshots.openLatest();
    }

    @Override
    public CompletableFuture<?> keepSnapshot(long index, String file) {
        return outcomes.of("Cannot keep a snapshot", workers.snapshots, () -> {
            compaction.keep(index, setup.dir().resolve(file));
            return CompletableFuture.completedFuture(index);
        });
    }

    @Override
    public CompletableFuture<?> add(MemberAddress member) {
        return outcomes.of("Cannot add " + member.name(), workers.control, () -> membership.add(member));
    }

    @Override
    public CompletableFuture<?> remove(MemberAddress member) {
        return outcomes.of("Cannot remove " + member.name(), workers.control, () -> membership.remove(member));
    }

    @Override
    public CompletableFuture<?> handOver(@Nullable MemberAddress heir) {
        return outcomes.of("Cannot hand over", workers.control, () -> membership.handOver(heir));
    }

    @Override
    public Greeting greet(boolean claimed) {
        if (claimed) {
            founding.claim();
        }
        LogEntryProto change = rosters.at(Long.MAX_VALUE);
        return new Greeting(
                seat.identity(),
                setup.founders(),
                change == null ? -1 : change.getIndex(),
                change == null ? List.of() : Rosters.membersOf(change));
    }

    @Override
    public CompletableFuture<?> invite(String quorumId, MemberId invited, long membersIndex) {
        return outcomes.of(setup.self().name() + " cannot join", workers.control, () -> {
            steward.accept(quorumId, invited, membersIndex);
            return CompletableFuture.completedFuture(quorumId);
        });
    }

    @Override
    public CompletableFuture<Long> readIndexFor(MemberId follower) {
        Division division = seat.division();
        if (division == null) {
            return CompletableFuture.failedFuture(seat.notLeading());
        }
        return lease.readIndex(division).thenApply(index -> {
            Appender appender = followers.get(follower.peerId());
            if (appender != null) {
                appender.tellCommitAtOnce();
            }
            return index;
        });
    }

    @Override
    public void close() {
        seat.fail("This member has been closed.");
        workers.close();
        try (folder;
                links;
                ratis) {
            outcomes.failAll("This member has been closed.");
        } catch (IOException failure) {
            LOG.warn("Cannot close the log: {}", Failures.reason(failure));
        }
    }

    private @Nullable String waitingFor(@Nullable Division division) {
        if (seat.isRemoved()) {
            return "a primary to add it again, since it has been removed from its quorum";
        } else if (seat.identity().quorumId() == null) {
            return founding.waitingFor();
        } else if (division != null && division.getRaftConf().getPeer(division.getId()) == null) {
            return "the primary to give it a vote, once it has caught up";
        }
        return null;
    }

    private MemberId idOf(RaftPeerId id) {
        return ids.computeIfAbsent(id, MemberId::of);
    }

    private void tick() throws IOException {
        lease.settle();
        announce(standing());
        steward.tick();
        Division division = seat.division();
        String fault = seat.fault();
        if (fault != null) {
            outcomes.failAll(fault);
        } else if (division != null && division.getInfo().isAlive()) {
            compaction.purgeSome(division);
        }
    }

    /** Ratis does not report every change, such as the loss of a leader. */
    private void announce(Standing now) {
        Standing before = announced;
        announced = now;
        if (before == null || now.term() != before.term() || !Objects.equals(now.leader(), before.leader())) {
            if (now.leader() != null) {
                LOG.info("{} leads in term {}", now.leader().name(), now.term());
            } else if (before != null && before.leader() != null && !seat.isRemoved() && now.fault() == null) {
                LOG.warn(
                        "{} is no longer known to lead. An election needs a majority of the members",
                        before.leader().name());
            }
            seat.wake();
        } else if (now.leads() != before.leads() || !Objects.equals(now.waitingFor(), before.waitingFor())) {
            seat.wake();
        }
    }

    private Runnable orFail(CheckedRunnable<Exception> task) {
        return () -> {
            try {
                task.run();
            } catch (Exception failure) {
                LOG.debug("A member's task has failed", failure);
                if (!seat.isRemoved()) {
                    seat.fail(failure);
                }
            }
        };
    }
}
