package dev.lapse.ratis;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServer.Division;
import org.apache.ratis.server.raftlog.RaftLog;

/**
 * Stands between the peer port and Ratis. It admits what members say to each other, if it is meant for this incarnation, and
 * none of Ratis's client and admin protocols.
 *
 * <p>It admits one message at a time. Ratis adds entries to its log outside the lock that it votes under, so it could
 * otherwise vote for a candidate that lacks an entry which it then acknowledges.
 */
final class Gate {
    private static final CompletableFuture<?> NO_WRITES = CompletableFuture.completedFuture(true);

    private final Seat seat;
    private final MemberFolder folder;
    private final SnapshotReceiver receiver;
    private final Promise promise = new Promise(System::nanoTime);

    /** Until these are done, the index that Ratis calls synced may be of entries that they replace. */
    private CompletableFuture<?> writes = NO_WRITES;

    Gate(Seat seat, MemberFolder folder, SnapshotReceiver receiver) {
        this.seat = seat;
        this.folder = folder;
        this.receiver = receiver;
    }

    /** The server as its gRPC services see it. */
    RaftServer before(RaftServer server) {
        InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
            case "appendEntriesAsync" -> append(server, (AppendEntriesRequestProto) arguments[0]);
            case "requestVote" -> vote(server, (RequestVoteRequestProto) arguments[0]);
            case "installSnapshot" -> install(server, (InstallSnapshotRequestProto) arguments[0]);
            case "startLeaderElection" -> stand(server, (StartLeaderElectionRequestProto) arguments[0]);
            case "getId" -> server.getId();
            case "getProperties" -> server.getProperties();
            default -> throw new UnsupportedOperationException("Lapse does not serve " + method.getName());
        };
        return (RaftServer)
                Proxy.newProxyInstance(RaftServer.class.getClassLoader(), new Class<?>[] {RaftServer.class}, handler);
    }

    private synchronized CompletableFuture<AppendEntriesReplyProto> append(
            RaftServer server, AppendEntriesRequestProto request) throws IOException {
        Division division = admit(request.getServerRequest());
        if (request.getLeaderTerm() >= division.getInfo().getCurrentTerm()) {
            promise.renew(request);
        }
        CompletableFuture<AppendEntriesReplyProto> answer = server.appendEntriesAsync(request);
        if (request.getEntriesCount() == 0) {
            long stored = request.hasPreviousLog() && writes.isDone()
                    ? Math.min(
                            request.getPreviousLog().getIndex(),
                            division.getRaftLog().getFlushIndex())
                    : RaftLog.INVALID_LOG_INDEX;
            // Ratis acknowledges nothing in answer to a heartbeat, so a lost answer would hold a commit up for good.
            return answer.thenApply(reply -> reply.getResult() == AppendResult.SUCCESS
                    ? reply.toBuilder().setMatchIndex(stored).build()
                    : reply);
        }
        writes = writes.isDone() ? answer : CompletableFuture.allOf(writes, answer);
        return answer.thenApply(reply -> {
            // Ratis acknowledges entries that come a second time even while it is still writing them.
            if (reply.getMatchIndex() > division.getRaftLog().getFlushIndex()) {
                throw new IllegalStateException("Entry " + reply.getMatchIndex() + " is not synced yet");
            }
            return reply;
        });
    }

    private synchronized RequestVoteReplyProto vote(RaftServer server, RequestVoteRequestProto request)
            throws IOException {
        if (!admit(request.getServerRequest()).getInfo().isLeader() && promise.binds()) {
            throw new IOException("It follows a leader");
        }
        RequestVoteReplyProto reply = server.requestVote(request);
        if (!request.getPreVote()) {
            // Ratis renames its vote into place, and does not sync the name.
            folder.sync(folder.current(seat.identity()));
            seat.wake();
        }
        return reply;
    }

    private synchronized InstallSnapshotReplyProto install(RaftServer server, InstallSnapshotRequestProto request)
            throws IOException {
        InstallSnapshotReplyProto reply = receiver.receive(server, admit(request.getServerRequest()), request);
        if (request.getSnapshotChunk().getDone() && reply.getResult() == InstallSnapshotResult.SUCCESS) {
            // Ratis has dropped those that were waiting, and will never answer them.
            writes = NO_WRITES;
        }
        return reply;
    }

    private synchronized StartLeaderElectionReplyProto stand(RaftServer server, StartLeaderElectionRequestProto request)
            throws IOException {
        admit(request.getServerRequest());
        return server.startLeaderElection(request);
    }

    private Division admit(RaftRpcRequestProto request) throws IOException {
        Division division = seat.division();
        if (division == null
                || seat.fault() != null
                || !request.getReplyId().equals(division.getId().toByteString())
                || !request.getRaftGroupId()
                        .getId()
                        .equals(division.getMemberId().getGroupId().toByteString())) {
            throw new IOException("No such member is here");
        }
        Isolation.check(request.getRequestorId().toStringUtf8(), seat.self());
        return division;
    }
}
