package dev.lapse.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.lapse.config.MemberAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.ReadIndexRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.util.function.CheckedRunnable;

/** What Ratis sends to other members. Votes go over the {@link Links}, with deadlines of their own and never behind entries. */
final class PeerRpc implements RaftServerRpc {
    private final GrpcServicesImpl grpc;
    private final Transport.Parts parts;
    private final Set<RaftPeerId> peers = ConcurrentHashMap.newKeySet();

    PeerRpc(GrpcServicesImpl grpc, Transport.Parts parts) {
        this.grpc = grpc;
        this.parts = parts;
    }

    GrpcServicesImpl grpc() {
        return grpc;
    }

    /** Drops Ratis's connections to a member. The next ones look its name up again. */
    void reconnect(RaftPeerId member) {
        withoutWaiting(() -> grpc.getProxies().resetProxy(member));
    }

    /** Opens Ratis's connection to a member, or keeps it open, with a call that the {@link Gate} refuses. */
    void connect(RaftPeerId member) throws IOException {
        ReadIndexRequestProto.Builder call = ReadIndexRequestProto.newBuilder();
        call.getServerRequestBuilder().setReplyId(member.toByteString());
        Outcomes.when(grpc.async().readIndexAsync(call.build()), answer -> {}, refusal -> {});
    }

    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        if (!request.getPreVote()) {
            // Its vote for itself.
            parts.folder().sync(parts.folder().current(parts.seat().identity()));
        }
        return stub(request.getServerRequest(), request.getPreVote() ? Timing.PRE_VOTE : Timing.ANSWER)
                .requestVote(request);
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request) {
        return stub(request.getServerRequest(), Timing.ANSWER).startLeaderElection(request);
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) {
        return grpc.appendEntries(request);
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) {
        return grpc.installSnapshot(request);
    }

    @Override
    public void addRaftPeers(Collection<RaftPeer> added) {
        added.forEach(peer -> peers.add(peer.getId()));
        // From their ids, since only that makes gRPC know of HostNames.
        grpc.addRaftPeers(
                added.stream().map(peer -> MemberId.of(peer.getId()).peer()).toList());
    }

    @Override
    public void handleException(RaftPeerId member, Exception failure, boolean reconnect) {
        grpc.handleException(member, failure, reconnect);
    }

    @Override
    public RpcType getRpcType() {
        return grpc.getRpcType();
    }

    @Override
    public InetSocketAddress getInetSocketAddress() {
        return grpc.getInetSocketAddress();
    }

    @Override
    public void start() throws IOException {
        grpc.start();
    }

    @Override
    public void close() throws IOException {
        peers.forEach(this::reconnect);
        withoutWaiting(grpc::close);
    }

    /** Unless it is interrupted, Ratis waits three seconds for streams to end, and two for its network thread to be quiet. */
    private static <E extends Exception> void withoutWaiting(CheckedRunnable<E> closing) throws E {
        boolean interrupted = Thread.interrupted();
        Thread.currentThread().interrupt();
        try {
            closing.run();
        } finally {
            if (!interrupted) {
                Thread.interrupted();
            }
        }
    }

    private RaftServerProtocolServiceGrpc.RaftServerProtocolServiceBlockingStub stub(
            RaftRpcRequestProto request, int millis) {
        MemberAddress member =
                MemberId.parse(request.getReplyId().toStringUtf8()).address();
        return RaftServerProtocolServiceGrpc.newBlockingStub(parts.links().to(member))
                .withDeadlineAfter(millis, MILLISECONDS);
    }
}
