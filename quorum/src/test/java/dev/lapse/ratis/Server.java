package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.await;
import static dev.lapse.ratis.Servers.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.Progress;
import dev.lapse.consensus.Setup;
import dev.lapse.consensus.Standing;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;

/** One server's log. A test changes its fields before it opens it. */
final class Server {
    MemberAddress address;
    Path dir;
    List<MemberAddress> founders = List.of();
    int listenPort;
    Path keyFile;
    String seed;
    Consensus log;

    Server(MemberAddress address, Path dir) {
        this.address = address;
        this.dir = dir;
    }

    Consensus tryOpen() throws IOException {
        Files.createDirectories(dir.resolve(Setup.FOLDER));
        int port = listenPort == 0 ? address.peerPort() : listenPort;
        log = new RatisProvider().open(new Setup(dir, address, founders, "127.0.0.1", port, keyFile, seed, () -> {}));
        return log;
    }

    Server open() {
        try {
            tryOpen();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void close() {
        if (log != null) {
            log.close();
            log = null;
        }
    }

    void wipe() throws IOException {
        close();
        FileUtils.deleteFully(dir);
    }

    Standing standing() {
        return log.standing();
    }

    String awaitWaitingFor(String words) {
        String[] seen = {null};
        await("it to wait for " + words, () -> {
            seen[0] = String.valueOf(standing().waitingFor());
            return seen[0].contains(words);
        });
        return seen[0];
    }

    String awaitFault() {
        await("a fault", () -> standing().fault() != null);
        assertThat(standing().fault()).hasLineCount(1);
        return standing().fault();
    }

    /** Returns the index of the last. */
    long commit(String... entries) {
        Stream.of(entries).forEach(entry -> result(log.append(Bytes.of(entry))));
        return standing().commitIndex();
    }

    /** Enough to close a segment for every eight. */
    long commitMegabytes(int count) {
        return commit(IntStream.range(0, count).mapToObj(i -> megabyte(i)).toArray(String[]::new));
    }

    static String megabyte(int number) {
        return String.format("%-1024d", number).repeat(1024);
    }

    /** Those after its snapshot, without the log's own. */
    List<String> entries() {
        List<String> entries = new ArrayList<>();
        for (long index = standing().snapshotIndex() + 1; index <= standing().commitIndex(); index++) {
            long wanted = index;
            Bytes[] entry = {null};
            await(
                    "entry " + index,
                    () -> (entry[0] = log.committed(wanted)) != null
                            || wanted <= standing().snapshotIndex());
            if (entry[0] != null && !entry[0].isEmpty()) {
                entries.add(entry[0].toString());
            }
        }
        return entries;
    }

    void awaitEntries(String... expected) {
        await(expected[expected.length - 1], () -> entries().contains(expected[expected.length - 1]));
        assertThat(entries()).containsExactly(expected);
    }

    List<MemberAddress> voters() {
        return log.members().stream()
                .filter(Progress::votes)
                .map(Progress::member)
                .toList();
    }

    void keepSnapshot(long index, byte[] content) throws IOException {
        Files.write(dir.resolve("quorum/taken"), content);
        result(log.keepSnapshot(index, "quorum/taken"));
    }

    byte[] awaitSnapshot(long index) throws IOException {
        await("the snapshot at " + index, () -> standing().snapshotIndex() == index);
        try (InputStream content = log.openSnapshot().content()) {
            return content.readAllBytes();
        }
    }

    /** In any folder of its log, in order of name. */
    List<Path> files(String prefix) {
        List<Path> found = new ArrayList<>();
        collect(dir.resolve(Setup.LOG_FOLDER).toFile(), found);
        return found.stream()
                .filter(file -> file.getFileName().toString().startsWith(prefix))
                .sorted()
                .toList();
    }

    /** Unlike a walk, it does not mind files that vanish. */
    private static void collect(File folder, List<Path> found) {
        for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
            found.add(file.toPath());
            collect(file, found);
        }
    }

    Identity identity() throws IOException {
        return Identity.parse(Files.readAllLines(files("member").get(0)).subList(1, 4));
    }
}
