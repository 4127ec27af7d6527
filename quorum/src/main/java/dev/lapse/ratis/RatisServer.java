package dev.lapse.ratis;

import dev.lapse.bytes.Bytes;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.Setup;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.protocol.exceptions.LeaderNotReadyException;
import org.apache.ratis.protocol.exceptions.LeaderSteppingDownException;
import org.apache.ratis.protocol.exceptions.NotLeaderException;
import org.apache.ratis.protocol.exceptions.ReconfigurationInProgressException;
import org.apache.ratis.protocol.exceptions.ReconfigurationTimeoutException;
import org.apache.ratis.protocol.exceptions.TransferLeadershipException;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServer.Division;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.ExitUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ratis's server: the peer port, and the division that keeps this member's log once it has a quorum. */
final class RatisServer implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RatisServer.class);

    /** gRPC logs through the JDK, whose default is the console. Held, or the level would be forgotten. */
    private static final java.util.logging.Logger GRPC_LOG =
            java.util.logging.Logger.getLogger("org.apache.ratis.thirdparty.io");

    static {
        GRPC_LOG.setLevel(java.util.logging.Level.OFF);
        // Ratis exits if its port is taken. Merely asking it not to makes it exit on any thread's uncaught exception.
        Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();
        ExitUtils.disableSystemExit();
        Thread.setDefaultUncaughtExceptionHandler(handler);
    }

    private final Seat seat;
    private final RaftServer server;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();

    RatisServer(Seat seat, Path folder, RaftProperties properties, Parameters parameters, Supplier<LogMachine> machine)
            throws IOException {
        this.seat = seat;
        // A new server would start whatever it finds in its folder, before that has been checked.
        RaftServerConfigKeys.setStorageDir(
                properties, List.of(folder.resolve("nothing").toFile()));
        this.server = RaftServer.newBuilder()
                .setServerId(seat.self().peerId())
                .setProperties(properties)
                .setParameters(parameters)
                .setStateMachineRegistry(group -> machine.get())
                .setThreadGroup(new RatisThreads(seat))
                .build();
        Tuning.forDivision(properties, folder);
    }

    void listen(Setup setup) throws ConsensusException {
        try {
            server.start();
        } catch (IOException | RuntimeException failure) {
            throw Failures.explained(
                    "Cannot listen for members on " + setup.listenHost() + " port " + setup.listenPort(), failure);
        }
    }

    void start(Tuning.FirstElection firstElection) throws IOException {
        Identity identity = seat.identity();
        firstElection.applyTo(server.getProperties());
        manage(GroupManagementRequest.newAdd(client, server.getId(), calls.incrementAndGet(), identity.group(), false));
        seat.setDivision(server.getDivision(identity.groupId()));
    }

    /** The member takes no more part, and its files stay. */
    void stop() throws IOException {
        seat.setDivision(null);
        for (RaftGroupId group : server.getGroupIds()) {
            manage(GroupManagementRequest.newRemove(
                    client, server.getId(), calls.incrementAndGet(), group, false, false));
        }
    }

    PeerRpc rpc() {
        return (PeerRpc) server.getServerRpc();
    }

    CompletableFuture<RaftClientReply> append(Division division, Bytes entry) throws IOException {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(server.getId())
                .setGroupId(division.getMemberId().getGroupId())
                .setCallId(calls.incrementAndGet())
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(
                        Message.valueOf(UnsafeByteOperations.unsafeWrap(entry.array(), entry.offset(), entry.length())))
                .build();
        // The server would pass it to the division on yet another thread.
        return succeeded(((RaftClientAsynchronousProtocol) division).submitClientRequestAsync(request));
    }

    CompletableFuture<RaftClientReply> setMembers(Division division, List<RaftPeer> members) throws IOException {
        return succeeded(server.setConfigurationAsync(new SetConfigurationRequest(
                client, server.getId(), division.getMemberId().getGroupId(), calls.incrementAndGet(), members)));
    }

    CompletableFuture<RaftClientReply> handOver(Division division, RaftPeerId heir) throws IOException {
        return succeeded(server.transferLeadershipAsync(new TransferLeadershipRequest(
                client,
                server.getId(),
                division.getMemberId().getGroupId(),
                calls.incrementAndGet(),
                heir,
                2 * Timing.ANSWER)));
    }

    @Override
    public void close() throws IOException {
        try (server) {
            stop();
        }
    }

    private void manage(GroupManagementRequest request) throws IOException {
        RaftClientReply reply = server.groupManagement(request);
        if (!reply.isSuccess()) {
            throw reply.getException();
        }
    }

    private CompletableFuture<RaftClientReply> succeeded(CompletableFuture<RaftClientReply> request) {
        return request.handle((reply, thrown) -> {
            if (thrown == null && reply.isSuccess()) {
                return reply;
            }
            throw new CompletionException(inOwnWords(thrown == null ? reply.getException() : Failures.unwrap(thrown)));
        });
    }

    private Throwable inOwnWords(Throwable failure) {
        if (failure instanceof NotLeaderException
                || failure instanceof LeaderNotReadyException
                || failure instanceof LeaderSteppingDownException) {
            return seat.notLeading();
        } else if (failure instanceof ReconfigurationInProgressException) {
            return Membership.busy();
        } else if (failure instanceof ReconfigurationTimeoutException) {
            return new IOException("it stopped answering while it was catching up");
        } else if (failure instanceof TransferLeadershipException) {
            return new IOException("the heir was not elected");
        }
        return failure;
    }

    /** Makes a fault of what would be a stack trace on the console, and a member that is half dead. */
    private static final class RatisThreads extends ThreadGroup {
        /** Weak, since Java 17 keeps a thread group for ever, and the seat leads to the engine's data. */
        private final WeakReference<Seat> seat;

        RatisThreads(Seat seat) {
            super(seat.self().toString());
            this.seat = new WeakReference<>(seat);
        }

        @Override
        public void uncaughtException(Thread thread, Throwable failure) {
            LOG.debug("{} has failed", thread.getName(), failure);
            Seat member = seat.get();
            if (member != null && member.division() != null) {
                member.fail(failure);
            }
        }
    }
}
