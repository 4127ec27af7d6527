package dev.lapse.ratis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.config.ConfigFiles;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.Setup;
import dev.lapse.host.FolderDisk;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The log's folder, locked. It has the file {@code member}, the snapshot, and Ratis's own folder, which is named after the
 * quorum. It stays empty until there is a quorum or a seed, since a server takes anything in it for a log.
 */
final class MemberFolder implements Closeable {
    private static final String IDENTITY = "member";
    private static final String APPLICANT = "../applicant";
    private static final String FORMAT = "lapse quorum 1";
    private static final Pattern GROUP_FOLDER = Pattern.compile("[0-9a-f-]{36}");

    private final Path root;
    private final FolderDisk disk;

    private MemberFolder(Path root) {
        this.root = root;
        this.disk = new FolderDisk(root);
    }

    static MemberFolder lock(Path dir) throws IOException {
        Path root = dir.resolve(Setup.LOG_FOLDER).toAbsolutePath().normalize();
        Files.createDirectories(root);
        MemberFolder folder = new MemberFolder(root);
        if (!folder.disk.tryLock("../lock")) {
            throw new ConsensusException("A server is using " + root + ". Stop it first, or use another dir.");
        }
        return folder;
    }

    static ConsensusException damaged(Path file, String how) {
        return new ConsensusException(file + " is damaged: " + how + ". If a majority of the members is well, move this"
                + " member's dir away and start it again: it will catch up.");
    }

    Path root() {
        return root;
    }

    Path groupFolder(Identity identity) {
        return root.resolve(identity.groupId().getUuid().toString());
    }

    /** Where Ratis keeps its segments and its vote. */
    Path current(Identity identity) {
        return groupFolder(identity).resolve(RaftStorageDirectory.CURRENT_DIR_NAME);
    }

    /** Null until it belongs to a quorum. */
    @Nullable
    Identity readIdentity() throws IOException {
        List<String> lines = read(IDENTITY);
        if (lines != null) {
            Identity identity = Identity.parse(lines);
            readTerm(identity);
            return identity;
        }
        for (Path group : groupFolders()) {
            if (!Segments.in(group.resolve(RaftStorageDirectory.CURRENT_DIR_NAME))
                    .isEmpty()) {
                throw damaged(root, "it has a log, but no file " + IDENTITY + " that says whose");
            }
        }
        return null;
    }

    /** Who a server is before it has a quorum. That outlasts a restart, since the other founders may count on it already. */
    Identity apply(MemberAddress address) throws IOException {
        List<String> lines = read(APPLICANT);
        if (lines != null && Identity.parse(lines).self().address().equals(address)) {
            return Identity.parse(lines);
        }
        Identity fresh = new Identity(MemberId.fresh(address), null, List.of());
        write(APPLICANT, fresh.lines());
        return fresh;
    }

    /** The last step of joining a quorum: from here on, a missing log is damage. */
    void writeIdentity(Identity identity) throws IOException {
        write(IDENTITY, identity.lines());
        forgetApplicant();
    }

    /** Or the incarnation could outlast the log. */
    void forgetApplicant() throws IOException {
        disk.delete(APPLICANT);
        disk.syncFolder("..");
    }

    /** Makes Ratis's folder. Left to itself, Ratis would also make it anew after a loss, and forget what it had stored. */
    void format(Identity identity, long term) throws IOException {
        Files.createDirectories(current(identity));
        ConfigFiles.replace(voteFile(identity), ("term=" + term + "\nvotedFor=\n").getBytes(UTF_8));
        sync(groupFolder(identity));
        sync(root);
    }

    long readTerm(Identity identity) throws IOException {
        Properties vote = new Properties();
        try (InputStream in = Files.newInputStream(voteFile(identity))) {
            vote.load(in);
            return Long.parseLong(vote.getProperty("term"));
        } catch (NoSuchFileException absent) {
            throw damaged(voteFile(identity), "it is missing");
        } catch (IllegalArgumentException unreadable) {
            throw damaged(voteFile(identity), "it names no term");
        }
    }

    /** The last change of members that Ratis has seen committed, or -1. Each leader's first entry is one. */
    long lastCommittedChange(Identity identity) throws IOException {
        try {
            return LogEntryProto.parseFrom(Files.readAllBytes(membersFile(identity)))
                    .getIndex();
        } catch (NoSuchFileException | InvalidProtocolBufferException unknown) {
            return -1;
        }
    }

    /** Ratis starts from these members, and then reads the changes in its log. */
    void writeFirstMembers(Identity identity, @Nullable LogEntryProto members) throws IOException {
        Path file = membersFile(identity);
        if (members == null) {
            Files.deleteIfExists(file);
        } else {
            ConfigFiles.replace(file, members.toByteArray());
        }
    }

    /** What an interrupted founding, recovery or transfer has left. */
    void deleteLeftovers(Identity identity) throws IOException {
        for (Path group : groupFolders()) {
            boolean own = identity.quorumId() != null && group.equals(groupFolder(identity));
            FileUtils.deleteFully(own ? group.resolve(RaftStorageDirectory.TMP_DIR_NAME) : group);
        }
    }

    void sync(Path folder) throws IOException {
        disk.syncFolder(folder.toString());
    }

    static void syncFile(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
    }

    /** Replaces a small file in one step. */
    void write(String name, List<String> lines) throws IOException {
        String text = FORMAT + "\n" + String.join("\n", lines) + "\n";
        ConfigFiles.replace(root.resolve(name), (text + checksum(text) + "\n").getBytes(ISO_8859_1));
    }

    /** Null if there is no such file. */
    @Nullable
    List<String> read(String name) throws IOException {
        Path file = root.resolve(name);
        if (!Files.exists(file)) {
            return null;
        }
        List<String> lines = Files.readAllLines(file, ISO_8859_1);
        int last = lines.size() - 1;
        if (last < 1 || !lines.get(last).equals(checksum(String.join("\n", lines.subList(0, last)) + "\n"))) {
            throw damaged(file, "its checksum is wrong");
        }
        if (!lines.get(0).equals(FORMAT)) {
            throw new ConsensusException(file + " was written by a later version of Lapse. Start that version.");
        }
        return lines.subList(1, last);
    }

    @Override
    public void close() throws IOException {
        disk.close();
    }

    private Path membersFile(Identity identity) {
        return current(identity).resolve("raft-meta.conf");
    }

    private Path voteFile(Identity identity) {
        return current(identity).resolve("raft-meta");
    }

    private List<Path> groupFolders() throws IOException {
        return disk.list("").stream()
                .filter(GROUP_FOLDER.asMatchPredicate())
                .map(root::resolve)
                .toList();
    }

    private static String checksum(String text) {
        CRC32C checksum = new CRC32C();
        checksum.update(text.getBytes(ISO_8859_1));
        return Long.toHexString(checksum.getValue());
    }
}
