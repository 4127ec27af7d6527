package dev.lapse.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.Progress;
import dev.lapse.consensus.Setup;
import dev.lapse.consensus.Standing;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What every {@link Consensus} has to do. It runs on the model and on the real log, so that the two cannot drift apart. */
public abstract class ConsensusContract {
    private final List<Server> servers = new ArrayList<>();

    protected abstract Consensus open(Setup setup) throws IOException;

    /** On loopback, with a peer port that is free. */
    protected abstract MemberAddress newAddress() throws IOException;

    /** A server's folder, which has an empty {@link Setup#FOLDER}. */
    protected abstract Path newFolder() throws IOException;

    protected abstract void writeSynced(Path folder, String file, byte[] content) throws IOException;

    protected abstract boolean exists(Path folder, String file) throws IOException;

    /** Lets time pass until the condition holds, which it tests on this thread, and fails if it never does. */
    protected abstract void await(String what, BooleanSupplier condition);

    @AfterEach
    protected final void closeLogs() {
        servers.forEach(Server::close);
    }

    @Test
    public void foundersAgreeOnALeaderAndOnEveryEntry() throws IOException {
        List<Server> all = found(3);
        Server leader = leaderOf(all);
        String longest = "x".repeat(Consensus.MAX_ENTRY_BYTES);
        List<String> entries = Stream.concat(IntStream.range(0, 20).mapToObj(i -> "entry " + i), Stream.of(longest))
                .toList();
        commit(leader, entries.toArray(String[]::new));

        for (Server server : all) {
            assertThat(server.awaitEntries(entries.size())).isEqualTo(entries);
            assertThat(server.awaitEntries(entries.size())).as("read again").isEqualTo(entries);
            Standing standing = server.log.standing();
            assertThat(standing.quorumId())
                    .matches("[0-9a-f]{40}")
                    .isEqualTo(leader.log.standing().quorumId());
            assertThat(standing.leader()).isEqualTo(leader.address);
            assertThat(standing.leads()).isEqualTo(server == leader);
            assertThat(standing.snapshotIndex()).isEqualTo(-1);
            assertThat(standing.waitingFor()).isNull();
            assertThat(standing.fault()).isNull();
            assertThat(server.log.committed(standing.commitIndex() + 100)).isNull();
            assertThat(server.log.openSnapshot()).isNull();
            assertThat(server.voters()).containsExactlyInAnyOrderElementsOf(addressesOf(all));
        }
        long last = leader.log.standing().commitIndex();
        await(
                "the leader to know how far all are",
                () -> leader.log.members().stream()
                        .allMatch(member -> member.storedIndex() >= last && member.commitIndex() >= last));
    }

    @Test
    public void aFollowerGivesAReadIndexAndRefusesWhatOnlyALeaderDoes() throws IOException {
        List<Server> all = found(3);
        Server leader = leaderOf(all);
        Server follower = others(all, leader).get(0);
        int wakes = follower.wakes.get();
        commit(leader, "one");
        long committed = leader.indexOf("one");

        assertThat(result(follower.log.readIndex())).isGreaterThanOrEqualTo(committed);
        assertThat(result(leader.log.readIndex())).isGreaterThanOrEqualTo(committed);
        await("a wake", () -> follower.wakes.get() > wakes);
        assertFails(follower.log.append(Bytes.of("refused")));
        assertFails(follower.log.add(newAddress()));
        assertFails(follower.log.remove(leader.address));
        assertFails(follower.log.handOver(null));
        commit(leader, "two");
        assertThat(follower.awaitEntries(2)).containsExactly("one", "two");
    }

    @Test
    public void entriesOutlastTheLeaderAndARestartOfAll() throws IOException {
        List<Server> all = found(3);
        Server first = leaderOf(all);
        commit(first, "one");
        Standing before = first.log.standing();
        first.close();

        Server heir = leaderOf(others(all, first));
        assertThat(heir.log.standing().term()).isGreaterThan(before.term());
        assertThat(heir.log.standing().commitIndex()).isGreaterThan(before.commitIndex());
        commit(heir, "two");
        all.forEach(Server::close);
        for (Server server : all) {
            server.open(List.of(), null);
        }

        for (Server server : all) {
            assertThat(server.awaitEntries(2)).containsExactly("one", "two");
            assertThat(server.log.standing().quorumId()).isEqualTo(before.quorumId());
        }
    }

    @Test
    public void aLeaderWithoutAMajorityCommitsNothingAndStepsDown() throws IOException {
        List<Server> all = found(3);
        Server leader = leaderOf(all);
        commit(leader, "one");
        long committed = leader.indexOf("one");
        others(all, leader).forEach(Server::close);

        assertFails(leader.log.append(Bytes.of("two")));
        await("it to step down", () -> !leader.log.standing().leads());
        assertFails(leader.log.readIndex());
        assertThat(leader.log.standing().commitIndex()).isEqualTo(committed);
    }

    @Test
    public void aWipedMemberElectsNobodyWhoLacksAnEntry() throws IOException {
        List<Server> all = found(3);
        Server leader = leaderOf(all);
        Server behind = others(all, leader).get(0);
        Server wiped = others(all, leader).get(1);
        commit(leader, "one");
        behind.awaitEntries(1);
        behind.close();
        commit(leader, "two");
        leader.close();
        wiped.close();
        wiped.folder = newFolder();
        wiped.open(addressesOf(all), null);
        behind.open(List.of(), null);

        assertFails(behind.log.readIndex());
        leader.open(List.of(), null);
        assertThat(behind.awaitEntries(2)).containsExactly("one", "two");
    }

    @Test
    public void aSnapshotStandsForItsEntriesAfterARestart() throws IOException {
        Server server = leaderOf(found(1));
        commit(server, "one", "two", "three");
        long older = server.indexOf("one");
        long index = server.indexOf("two");
        server.keepSnapshot(index, "up to two");
        server.keepSnapshot(older, "overtaken");
        server.assertSnapshot(index, "up to two");

        server.close();
        server.open(List.of(), null);
        server.assertSnapshot(index, "up to two");
        assertThat(server.awaitEntries(1)).containsExactly("three");
    }

    @Test
    public void aSeededFounderGrowsHandsOverAndIsRemoved() throws IOException {
        Server founder = new Server();
        String seed = Setup.FOLDER + "/seed";
        writeSynced(founder.folder, seed, "the seed".getBytes(UTF_8));
        founder.open(List.of(founder.address), seed);
        leaderOf(List.of(founder));
        long seedIndex = founder.log.standing().snapshotIndex();
        founder.assertSnapshot(seedIndex, "the seed");
        commit(founder, "one");

        Server newcomer = new Server();
        newcomer.open(List.of(), null);
        assertThat(newcomer.log.standing().quorumId()).isNull();
        assertThat(newcomer.log.standing().waitingFor()).isNotBlank();
        result(founder.log.add(newcomer.address));
        assertThat(founder.voters()).containsExactlyInAnyOrder(founder.address, newcomer.address);
        assertThat(newcomer.awaitEntries(1)).containsExactly("one");
        newcomer.assertSnapshot(seedIndex, "the seed");
        assertThat(newcomer.log.standing().quorumId())
                .isEqualTo(founder.log.standing().quorumId());

        result(founder.log.handOver(newcomer.address));
        leaderOf(List.of(newcomer));
        await("the founder to follow", () -> !founder.log.standing().leads());
        result(newcomer.log.remove(founder.address));
        assertThat(newcomer.voters()).containsExactly(newcomer.address);
        founder.close();
        commit(newcomer, "two");
        assertThat(newcomer.awaitEntries(2)).containsExactly("one", "two");
    }

    @Test
    public void aHandoverWithoutAnHeirFindsOne() throws IOException {
        List<Server> all = found(3);
        Server first = leaderOf(all);
        commit(first, "one");
        result(first.log.handOver(null));
        commit(leaderOf(others(all, first)), "two");
        assertThat(first.awaitEntries(2)).containsExactly("one", "two");
    }

    @Test
    public void aFolderOpensOnlyForItsMemberAndOtherFoundersHaveAnotherId() throws IOException {
        Server owner = leaderOf(found(1));
        commit(owner, "one");
        String id = owner.log.standing().quorumId();
        owner.close();

        Server stranger = new Server();
        stranger.folder = owner.folder;
        assertThatThrownBy(() -> stranger.open(List.of(stranger.address), null)).isInstanceOf(ConsensusException.class);
        owner.open(List.of(), null);
        assertThat(owner.awaitEntries(1)).containsExactly("one");
        assertThat(leaderOf(found(1)).log.standing().quorumId()).isNotEqualTo(id);
    }

    private List<Server> found(int count) throws IOException {
        List<Server> founders = new ArrayList<>();
        while (founders.size() < count) {
            founders.add(new Server());
        }
        for (Server founder : founders) {
            founder.open(addressesOf(founders), null);
        }
        return founders;
    }

    private Server leaderOf(List<Server> group) {
        List<Server> leaders = new ArrayList<>();
        await(
                "a leader",
                () -> leaders.addAll(group.stream()
                        .filter(server -> server.log.standing().leads())
                        .toList()));
        return leaders.get(0);
    }

    private void commit(Server leader, String... entries) {
        Stream.of(entries)
                .map(entry -> leader.log.append(Bytes.of(entry)))
                .toList()
                .forEach(this::result);
    }

    private <T> T result(CompletableFuture<T> future) {
        await("a future", future::isDone);
        return future.join();
    }

    private void assertFails(CompletableFuture<?> future) {
        assertThatThrownBy(() -> result(future)).cause().isInstanceOf(ConsensusException.class);
    }

    private static List<Server> others(List<Server> group, Server one) {
        return group.stream().filter(server -> server != one).toList();
    }

    private static List<MemberAddress> addressesOf(List<Server> group) {
        return group.stream().map(server -> server.address).toList();
    }

    private final class Server {
        final MemberAddress address;
        final AtomicInteger wakes = new AtomicInteger();
        Path folder;
        Consensus log;

        Server() throws IOException {
            address = newAddress();
            folder = newFolder();
            servers.add(this);
        }

        void open(List<MemberAddress> founders, String seed) throws IOException {
            log = ConsensusContract.this.open(new Setup(
                    folder, address, founders, address.host(), address.peerPort(), null, seed, wakes::incrementAndGet));
        }

        void close() {
            if (log != null) {
                log.close();
                log = null;
            }
        }

        List<MemberAddress> voters() {
            return log.members().stream()
                    .filter(Progress::votes)
                    .map(Progress::member)
                    .toList();
        }

        /** Those after its snapshot, without the log's own, once there are so many. */
        List<String> awaitEntries(int count) {
            await(count + " entries", () -> entries().size() >= count);
            return entries();
        }

        private List<String> entries() {
            List<String> entries = new ArrayList<>();
            Standing standing = log.standing();
            for (long index = standing.snapshotIndex() + 1; index <= standing.commitIndex(); index++) {
                Bytes entry = awaitEntry(index);
                if (!entry.isEmpty()) {
                    entries.add(entry.toString());
                }
            }
            return entries;
        }

        /** Empty if a snapshot has overtaken it. */
        private Bytes awaitEntry(long index) {
            Bytes[] entry = {log.committed(index)};
            if (entry[0] == null) {
                await("entry " + index, () -> {
                    entry[0] = index <= log.standing().snapshotIndex() ? Bytes.EMPTY : log.committed(index);
                    return entry[0] != null;
                });
            }
            return entry[0];
        }

        long indexOf(String entry) {
            long index = log.standing().snapshotIndex() + 1;
            while (!awaitEntry(index).toString().equals(entry)) {
                index++;
            }
            return index;
        }

        void keepSnapshot(long index, String content) throws IOException {
            String file = Setup.FOLDER + "/taken-" + index;
            writeSynced(folder, file, content.getBytes(UTF_8));
            result(log.keepSnapshot(index, file));
            assertThat(exists(folder, file)).as("%s is left", file).isFalse();
        }

        void assertSnapshot(long index, String content) throws IOException {
            await("a snapshot", () -> log.standing().snapshotIndex() >= index);
            assertThat(log.standing().snapshotIndex()).isEqualTo(index);
            Consensus.Snapshot snapshot = log.openSnapshot();
            try (InputStream in = snapshot.content()) {
                assertThat(snapshot.index()).isEqualTo(index);
                assertThat(in).hasContent(content);
            }
        }
    }
}
