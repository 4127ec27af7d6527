package dev.lapse.ratis;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServer.Division;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the engine's snapshots, and drops the log behind them. */
final class Compaction {
    private static final Logger LOG = LoggerFactory.getLogger(Compaction.class);

    /** Ratis deletes them on the thread that writes entries. */
    private static final int SEGMENTS_AT_ONCE = 4;

    private final Seat seat;
    private final MemberFolder folder;
    private final Snapshots snapshots;
    private final Followers followers;
    private final Rosters rosters;

    Compaction(Transport.Parts parts, Rosters rosters) {
        this.seat = parts.seat();
        this.folder = parts.folder();
        this.snapshots = parts.snapshots();
        this.followers = parts.followers();
        this.rosters = rosters;
    }

    /** Reads the whole file. */
    void keep(long index, Path file) throws IOException {
        try {
            Snapshots.Stored stored = describe(index, file);
            if (stored != null && snapshots.keep(file, stored)) {
                LOG.info("Kept a snapshot of {} bytes, up to entry {}", stored.bytes(), index);
                rosters.forgetBefore(stored.members());
                snapshots.deleteOld();
            }
        } finally {
            Files.deleteIfExists(file);
        }
    }

    /** Drops a few segments. A follower that answers is spared a snapshot, unless it is behind the last but one too. */
    void purgeSome(Division division) throws IOException {
        long upTo = snapshots.index();
        for (Appender appender : followers.all()) {
            if (appender.isAnswering()) {
                upTo = Math.min(upTo, Math.max(appender.neededAfter(), snapshots.previousIndex()));
            }
        }
        RaftLog log = division.getRaftLog();
        if (upTo < 0 || log.getStartIndex() > upTo) {
            return;
        }
        long needless = upTo;
        OptionalLong last = Segments.in(folder.current(seat.identity())).stream()
                .filter(segment -> !segment.isOpen() && segment.last() <= needless)
                .limit(SEGMENTS_AT_ONCE)
                .mapToLong(Segments.Segment::last)
                .max();
        if (last.isEmpty()) {
            return;
        }
        // Ratis holds this lock from taking over a snapshot until its log agrees with it.
        synchronized (division) {
            Lock purging = followers.purging.writeLock();
            if (purging.tryLock()) {
                try {
                    Outcomes.when(log.purge(last.getAsLong()), done -> {}, seat::fail);
                } finally {
                    purging.unlock();
                }
            }
        }
    }

    /** Null if it has been overtaken. */
    private Snapshots.@Nullable Stored describe(long index, Path file) throws IOException {
        Division division = seat.division();
        TermIndex last = division == null ? null : division.getRaftLog().getTermIndex(index);
        LogEntryProto members = rosters.at(index);
        if (index <= snapshots.index()) {
            return null;
        } else if (division == null
                || last == null
                || members == null
                || index > division.getRaftLog().getLastCommittedIndex()) {
            throw new IOException("entry " + index + " is not among this member's committed entries");
        }
        return new Snapshots.Stored(last, Files.size(file), Snapshots.checksumOf(file), members);
    }
}
