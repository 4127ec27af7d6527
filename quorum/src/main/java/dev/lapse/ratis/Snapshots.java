package dev.lapse.ratis;

import static java.util.Objects.requireNonNull;

import dev.lapse.consensus.Consensus.Snapshot;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.host.FolderDisk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/** The one snapshot that a member keeps: a file that it was given, and a small one that describes it. */
final class Snapshots {
    /** Ratis takes a term or an index of zero for none at all. */
    static final TermIndex SEED = TermIndex.valueOf(1, 1);

    private static final String DESCRIPTION = "snapshot";
    private static final String PREFIX = "snapshot-";
    private static final long UNKNOWN = -1;

    /** {@code members} is the last change of members that it stands for. A seed has no checksum at first. */
    record Stored(TermIndex last, long bytes, long checksum, LogEntryProto members) {
        long index() {
            return last.getIndex();
        }
    }

    private final MemberFolder folder;
    private final Consumer<String> onDamage;
    private volatile @Nullable Stored latest;
    private volatile long previousIndex = -1;

    Snapshots(MemberFolder folder, Consumer<String> onDamage) {
        this.folder = folder;
        this.onDamage = onDamage;
    }

    /** Does not read the snapshot itself. */
    void load() throws IOException {
        List<String> lines = folder.read(DESCRIPTION);
        if (lines == null) {
            return;
        }
        List<Long> numbers = Words.split(lines.get(0), Long::valueOf);
        Stored stored = new Stored(
                TermIndex.valueOf(numbers.get(0), numbers.get(1)),
                numbers.get(2),
                numbers.get(3),
                LogEntryProto.parseFrom(Base64.getDecoder().decode(lines.get(1))));
        Path file = fileOf(stored.index());
        if (!Files.exists(file)) {
            throw MemberFolder.damaged(file, "it is missing");
        } else if (Files.size(file) != stored.bytes()) {
            throw MemberFolder.damaged(file, "it has " + Files.size(file) + " bytes, not " + stored.bytes());
        }
        latest = stored;
    }

    @Nullable
    Stored latest() {
        return latest;
    }

    long index() {
        Stored stored = latest;
        return stored == null ? -1 : stored.index();
    }

    long previousIndex() {
        return previousIndex;
    }

    Path fileOf(long index) {
        return folder.root().resolve(PREFIX + index);
    }

    void plant(Path seed, LogEntryProto members) throws IOException {
        keep(seed, new Stored(SEED, Files.size(seed), UNKNOWN, members));
    }

    /** Takes over a synced file, unless it has been overtaken. The old one stays until {@link #deleteOld}. */
    synchronized boolean keep(Path file, Stored stored) throws IOException {
        if (stored.index() <= index()) {
            return false;
        }
        Files.move(file, fileOf(stored.index()), StandardCopyOption.ATOMIC_MOVE);
        folder.sync(folder.root());
        long before = index();
        describe(stored);
        previousIndex = before;
        return true;
    }

    /** It can take seconds. */
    void deleteOld() throws IOException {
        long kept = index();
        for (String name : new FolderDisk(folder.root()).list("")) {
            if (name.matches(PREFIX + "\\d+") && Long.parseLong(name.substring(PREFIX.length())) < kept) {
                Files.deleteIfExists(folder.root().resolve(name));
            }
        }
    }

    @Nullable
    Snapshot openLatest() throws IOException {
        while (true) {
            Stored stored = latest;
            try {
                return stored == null ? null : new Snapshot(stored.index(), open(stored));
            } catch (NoSuchFileException overtaken) {
                if (requireNonNull(stored).index() == index()) {
                    throw overtaken;
                }
            }
        }
    }

    /** The stream holds back its last bytes unless the checksum is right. */
    InputStream open(Stored stored) throws IOException {
        Path file = fileOf(stored.index());
        return new CheckedInputStream(Files.newInputStream(file), new CRC32C()) {
            private long left = stored.bytes();

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = super.read(into, offset, length);
                left -= Math.max(count, 0);
                if ((left <= 0 || count < 0)
                        && stored.checksum() != UNKNOWN
                        && stored.checksum() != getChecksum().getValue()) {
                    ConsensusException damage = MemberFolder.damaged(file, "its checksum is wrong");
                    onDamage.accept(String.valueOf(damage.getMessage()));
                    throw damage;
                }
                return count;
            }
        };
    }

    /** Reads the whole snapshot. */
    void verify() throws IOException {
        Stored stored = latest;
        if (stored == null) {
            return;
        }
        long checksum = checksumOf(fileOf(stored.index()));
        synchronized (this) {
            if (stored.checksum() == UNKNOWN && stored.index() == index()) {
                describe(new Stored(stored.last(), stored.bytes(), checksum, stored.members()));
            } else if (stored.checksum() != UNKNOWN && stored.checksum() != checksum) {
                throw MemberFolder.damaged(fileOf(stored.index()), "its checksum is wrong");
            }
        }
    }

    static long checksumOf(Path file) throws IOException {
        CRC32C checksum = new CRC32C();
        ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
        try (FileChannel in = FileChannel.open(file)) {
            while (in.read(buffer.clear()) >= 0) {
                checksum.update(buffer.flip());
            }
        }
        return checksum.getValue();
    }

    private void describe(Stored stored) throws IOException {
        folder.write(
                DESCRIPTION,
                List.of(
                        Words.join(List.of(stored.last().getTerm(), stored.index(), stored.bytes(), stored.checksum())),
                        Base64.getEncoder().encodeToString(stored.members().toByteArray())));
        latest = stored;
    }
}
