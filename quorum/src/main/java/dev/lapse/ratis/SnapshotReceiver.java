package dev.lapse.ratis;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.zip.CRC32C;
import org.apache.ratis.io.CorruptedFileException;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto.SnapshotChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.protocol.exceptions.RaftException;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServer.Division;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.function.CheckedRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees to it that a snapshot which Ratis receives is synced before the log is dropped, and agrees with what is left of it. */
final class SnapshotReceiver {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotReceiver.class);

    /** So that the last sync is short. */
    private static final int CHUNKS_PER_SYNC = 16;

    private final Seat seat;
    private final Snapshots snapshots;
    private final Executor cleaner;
    private final CRC32C checksum = new CRC32C();
    private @Nullable Path folder;
    private int nextChunk;
    private InstallSnapshotRequestProto latest = InstallSnapshotRequestProto.getDefaultInstance();

    SnapshotReceiver(Seat seat, Snapshots snapshots, Executor cleaner) {
        this.seat = seat;
        this.snapshots = snapshots;
        this.cleaner = cleaner;
    }

    InstallSnapshotReplyProto receive(RaftServer server, Division division, InstallSnapshotRequestProto request)
            throws IOException {
        SnapshotChunkProto chunk = request.getSnapshotChunk();
        TermIndex last = TermIndex.valueOf(chunk.getTermIndex());
        RaftLog log = division.getRaftLog();
        if (request.getLeaderTerm() < division.getInfo().getCurrentTerm()) {
            throw new IOException("It has a later leader");
        }
        if (log.getLastCommittedIndex() >= last.getIndex() || log.contains(last)) {
            return InstallSnapshotReplyProto.newBuilder()
                    .setResult(InstallSnapshotResult.ALREADY_INSTALLED)
                    .build();
        }
        follow(division, chunk);
        latest = request;
        checksum.update(chunk.getFileChunks(0).getData().asReadOnlyByteBuffer());
        try {
            if (chunk.getDone() && log.getTermIndex(last.getIndex()) != null) {
                // What a deposed leader never committed. Ratis would keep it, and could later send it to others.
                log.truncate(last.getIndex()).join();
            }
            InstallSnapshotReplyProto reply = server.installSnapshot(request);
            if (!chunk.getDone() && nextChunk % CHUNKS_PER_SYNC == 0) {
                MemberFolder.syncFile(file());
            }
            return reply;
        } catch (IOException | UncheckedIOException failure) {
            if (!(failure instanceof RaftException) && !(failure instanceof CorruptedFileException)) {
                seat.fail(failure);
            }
            discard();
            throw failure;
        }
    }

    /** Called by Ratis from within {@link #receive}, once it has checked the last chunk. */
    void keep() {
        SnapshotChunkProto chunk = latest.getSnapshotChunk();
        Snapshots.Stored stored = new Snapshots.Stored(
                TermIndex.valueOf(chunk.getTermIndex()),
                chunk.getTotalSize(),
                checksum.getValue(),
                latest.getLastRaftConfigurationLogEntryProto());
        try {
            MemberFolder.syncFile(file());
            snapshots.keep(file(), stored);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        folder = null;
        latest = InstallSnapshotRequestProto.getDefaultInstance();
        LOG.info("Received a snapshot of {} bytes, up to entry {}", stored.bytes(), stored.index());
        clean(snapshots::deleteOld);
    }

    /** After a chunk that is out of turn, Ratis would never stand for election again. */
    private void follow(Division division, SnapshotChunkProto chunk) throws IOException {
        Path named = division.getRaftStorage()
                .getStorageDir()
                .getTmpDir()
                .toPath()
                .resolve("snapshot-" + UUID.fromString(chunk.getRequestId()));
        if (chunk.getRequestIndex() == 0) {
            discard();
            folder = named;
            nextChunk = 0;
            checksum.reset();
        }
        if (!named.equals(folder) || chunk.getRequestIndex() != nextChunk) {
            throw new IOException("Another transfer has begun");
        }
        nextChunk++;
    }

    private void discard() {
        Path abandoned = folder;
        folder = null;
        if (abandoned != null) {
            clean(() -> FileUtils.deleteFully(abandoned));
        }
    }

    private void clean(CheckedRunnable<IOException> deletion) {
        cleaner.execute(() -> {
            try {
                deletion.run();
            } catch (IOException failure) {
                LOG.warn("Cannot delete an old snapshot: {}", Failures.reason(failure));
            }
        });
    }

    private Path file() {
        return requireNonNull(folder).resolve(SnapshotSender.FILE);
    }
}
