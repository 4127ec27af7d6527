package dev.lapse.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.ratis.client.impl.ClientProtoUtils;
import org.apache.ratis.proto.RaftProtos.FileChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto.SnapshotChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.server.RaftServer.Division;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.apache.ratis.util.MD5FileUtil;

/**
 * Sends a snapshot by Ratis's protocol. Ratis's own sender would add the members of the moment, which may never commit, in
 * place of those that the snapshot stands for. It also starts again whenever an answer overtakes it.
 */
final class SnapshotSender implements StreamObserver<InstallSnapshotReplyProto> {
    static final String FILE = "snapshot";

    /** How long a member that is catching up may be silent. */
    static final int PATIENCE_MILLIS = 10_000;

    private static final int CHUNK_BYTES = 1 << 20;
    private static final int CHUNKS_IN_FLIGHT = 4;

    private final Division leader;
    private final long term;
    private final FollowerInfo follower;
    private final Snapshots.Stored snapshot;
    private final String transfer = UUID.randomUUID().toString();
    private final MessageDigest digest = MD5FileUtil.newMD5();
    private final BlockingQueue<Object> answers = new LinkedBlockingQueue<>();

    SnapshotSender(Division leader, long term, FollowerInfo follower, Snapshots.Stored snapshot) {
        this.leader = leader;
        this.term = term;
        this.follower = follower;
        this.snapshot = snapshot;
    }

    /** Returns false if the follower has no need of it. The caller shuts the channel down. */
    boolean send(InputStream content, Channel channel) throws IOException, InterruptedException {
        StreamObserver<InstallSnapshotRequestProto> stream =
                RaftServerProtocolServiceGrpc.newStub(channel).installSnapshot(this);
        long chunks = Math.max(1, (snapshot.bytes() + CHUNK_BYTES - 1) / CHUNK_BYTES);
        int sent = 0;
        for (int answered = 0; answered < chunks; answered++) {
            for (; sent < Math.min(chunks, answered + CHUNKS_IN_FLIGHT); sent++) {
                stream.onNext(request(sent, content.readNBytes(CHUNK_BYTES), sent == chunks - 1));
            }
            Object answer = answers.poll(PATIENCE_MILLIS, MILLISECONDS);
            if (answer == null) {
                throw new IOException("it does not answer");
            } else if (answer instanceof Throwable failure) {
                throw new IOException(failure);
            }
            follower.updateLastRpcResponseTime();
            if (answer == InstallSnapshotResult.ALREADY_INSTALLED) {
                return false;
            } else if (answer != InstallSnapshotResult.SUCCESS) {
                throw new IOException("it answers " + answer);
            }
        }
        return true;
    }

    @Override
    public void onNext(InstallSnapshotReplyProto reply) {
        answers.add(reply.getResult());
    }

    @Override
    public void onError(Throwable failure) {
        answers.add(failure);
    }

    @Override
    public void onCompleted() {
        answers.add(new IOException("it has hung up"));
    }

    private InstallSnapshotRequestProto request(int number, byte[] data, boolean done) {
        digest.update(data);
        FileChunkProto.Builder file = FileChunkProto.newBuilder()
                .setFilename(RaftStorageDirectory.STATE_MACHINE_DIR_NAME + "/" + FILE)
                .setChunkIndex(number)
                .setOffset((long) number * CHUNK_BYTES)
                .setData(UnsafeByteOperations.unsafeWrap(data))
                .setDone(done);
        InstallSnapshotRequestProto.Builder request = InstallSnapshotRequestProto.newBuilder()
                .setServerRequest(ClientProtoUtils.toRaftRpcRequestProtoBuilder(leader.getMemberId(), follower.getId()))
                .setLeaderTerm(term);
        if (done) {
            file.setFileDigest(ByteString.copyFrom(digest.digest()));
            request.setLastRaftConfigurationLogEntryProto(snapshot.members());
        }
        return request.setSnapshotChunk(SnapshotChunkProto.newBuilder()
                        .setRequestId(transfer)
                        .setRequestIndex(number)
                        .setTermIndex(snapshot.last().toProto())
                        .setTotalSize(snapshot.bytes())
                        .setDone(done)
                        .addFileChunks(file))
                .build();
    }
}
