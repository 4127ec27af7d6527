package dev.lapse.ratis;

import static java.util.Objects.requireNonNull;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.Setup;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.jspecify.annotations.Nullable;

/** For when a majority is gone for good: makes a quorum of one from a stopped member's folder. */
public final class Recovery {
    /**
     * What the new quorum begins with. Entries after {@code lastIndex} that the others had are lost, and the last entries may be
     * ones that nobody was told of.
     *
     * @param member the address that the server has to start with
     * @param lastIndex the last entry of the old quorum that the folder had, or -1
     * @param formerMembers as far as this member knew, and with itself
     */
    public record Result(String quorumId, MemberAddress member, long lastIndex, List<MemberAddress> formerMembers) {}

    private Recovery() {}

    /**
     * Keeps every entry in the log, under a new quorum id, which shuts the former members out. If it is interrupted, the folder is
     * either as it was or recovered.
     *
     * @param dir the server's {@code dir}
     * @param newAddress null to keep the member's address
     * @throws ConsensusException with one line for an operator, if the folder is in use, damaged or no member's
     */
    public static Result recover(Path dir, @Nullable MemberAddress newAddress) throws ConsensusException {
        ConsensusException noMember = new ConsensusException(dir + " has no quorum's log. Name a member's dir.");
        if (!Files.isDirectory(dir.resolve(Setup.LOG_FOLDER))) {
            throw noMember;
        }
        try (MemberFolder folder = MemberFolder.lock(dir)) {
            Identity old = folder.readIdentity();
            if (old == null) {
                throw noMember;
            }
            return refound(
                    folder, old, MemberId.fresh(newAddress == null ? old.self().address() : newAddress));
        } catch (IOException failure) {
            throw Failures.explained("Cannot recover " + dir, failure);
        }
    }

    private static Result refound(MemberFolder folder, Identity old, MemberId self) throws IOException {
        Snapshots snapshots = new Snapshots(folder, damage -> {});
        snapshots.load();
        snapshots.verify();
        Snapshots.Stored snapshot = snapshots.latest();
        List<LogEntryProto> changes = new ArrayList<>(snapshot == null ? List.of() : List.of(snapshot.members()));
        long lastIndex = Segments.checkAndRepair(folder.current(old), snapshots.index(), entry -> {
            if (entry.hasConfigurationEntry()) {
                changes.add(entry);
            }
        });
        if (changes.isEmpty()) {
            throw new ConsensusException(folder.root() + " has no entries yet. Recover another member's dir.");
        }
        LogEntryProto lastChange = changes.get(changes.size() - 1);
        long term = 1 + Math.max(folder.readTerm(old), lastChange.getTerm());

        folder.deleteLeftovers(old);
        Identity founded = Founding.alone(self);
        folder.format(founded, term);
        Path current = folder.current(founded);
        for (Segments.Segment segment : Segments.in(folder.current(old))) {
            Path copy = current.resolve(
                    Segments.nameOfClosed(segment.first(), segment.isOpen() ? lastIndex : segment.last()));
            Files.copy(segment.file(), copy);
            MemberFolder.syncFile(copy);
        }
        write(current, Rosters.alone(self, TermIndex.valueOf(term, lastIndex + 1)));
        folder.sync(current);
        folder.writeIdentity(founded);
        folder.deleteLeftovers(founded);
        return new Result(
                requireNonNull(founded.quorumId()),
                self.address(),
                lastIndex,
                Rosters.membersOf(lastChange).stream()
                        .map(MemberId::address)
                        .distinct()
                        .toList());
    }

    private static void write(Path folder, LogEntryProto entry) throws IOException {
        File file = folder.resolve(Segments.nameOfClosed(entry.getIndex(), entry.getIndex()))
                .toFile();
        int room = 1 << 16;
        try (SegmentedRaftLogOutputStream out =
                new SegmentedRaftLogOutputStream(file, false, room, room, ByteBuffer.allocate(room))) {
            out.write(entry);
        }
    }
}
