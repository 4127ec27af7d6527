package dev.lapse.ratis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.lapse.Lapse;
import dev.lapse.ServerThread;
import dev.lapse.config.MemberAddress;
import dev.lapse.config.QuorumSettings;
import dev.lapse.quorum.QuorumStatus;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * A quorum inside this JVM, on free loopback ports and in temporary folders.
 *
 * <pre>{@code
 * try (LapseQuorum quorum = LapseQuorum.start(3)) {
 *     Lapse first = quorum.primary();
 *     quorum.isolate(first);
 *     Lapse heir = quorum.primary();
 *     quorum.heal(first);
 * }
 * }</pre>
 *
 * <p>Elections run in real time. A method that has waited 30 seconds for one throws {@link IllegalStateException}. Any thread
 * may call any method.
 */
public final class LapseQuorum implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 30;
    private static final int POLL_MILLIS = 5;
    private static final String LOOPBACK = "127.0.0.1";

    private final Path folder;
    private final Consumer<Lapse.Builder> settings;
    private final List<MemberAddress> addresses;
    private final Map<MemberAddress, Lapse> servers = new LinkedHashMap<>();
    private final Set<MemberAddress> isolated = new HashSet<>();
    private String name = "";

    private LapseQuorum(int size, Consumer<Lapse.Builder> settings) throws IOException {
        this.settings = settings;
        this.addresses = Stream.generate(() -> new MemberAddress(LOOPBACK, FreePorts.next(), FreePorts.next()))
                .limit(size)
                .toList();
        this.folder = Files.createTempDirectory("lapse-quorum");
    }

    /** Starts this many members, and returns once all of them serve. */
    public static LapseQuorum start(int members) {
        return start(members, settings -> {});
    }

    /**
     * The same, with changes to every member's settings. The quorum chooses {@code port}, {@code dir} and {@code quorum-members}.
     *
     * @throws IllegalArgumentException if a setting is wrong
     */
    public static LapseQuorum start(int members, Consumer<Lapse.Builder> settings) {
        if (members < 1) {
            throw new IllegalArgumentException("a quorum needs at least one member, not " + members);
        }
        LapseQuorum quorum;
        try {
            quorum = new LapseQuorum(members, settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            quorum.found();
            return quorum;
        } catch (RuntimeException e) {
            quorum.close();
            throw e;
        }
    }

    /** The primary of the members that run and are not isolated. It waits until there is one, and they all follow it. */
    public synchronized Lapse primary() {
        long began = System.nanoTime();
        for (Lapse primary = agreedPrimary(); ; primary = agreedPrimary()) {
            if (primary != null) {
                return primary;
            } else if (!hasMajority()) {
                throw new IllegalStateException(
                        "there is no primary without a majority; restart or heal a member first");
            } else if (Timing.millisSince(began) > SECONDS.toMillis(PATIENCE_SECONDS)) {
                throw new IllegalStateException("waited " + PATIENCE_SECONDS + " seconds for a primary");
            }
            LockSupport.parkNanos(Timing.nanos(POLL_MILLIS));
        }
    }

    /** The members that run, isolated ones included, always in the same order. */
    public synchronized List<Lapse> members() {
        return servers.values().stream().filter(Lapse::isRunning).toList();
    }

    /** The members that run, other than {@link #primary()}. */
    public synchronized List<Lapse> followers() {
        Lapse primary = primary();
        return members().stream().filter(member -> !member.equals(primary)).toList();
    }

    /** The name that Sentinel clients ask for. */
    public synchronized String name() {
        return name;
    }

    /** Every member's {@code host:port}, running or not, to give to a Sentinel client. */
    public Set<String> sentinels() {
        return addresses.stream().map(MemberAddress::name).collect(Collectors.toUnmodifiableSet());
    }

    /** Stops a member without a handover. Its folder stays. */
    public synchronized void kill(Lapse member) {
        requireNonNull(servers.get(addressOf(member))).close();
    }

    /**
     * Kills a member if it runs, and starts it again on the same port and folder. If it then belongs to a majority, this returns
     * once it serves.
     *
     * @return the server that stands for the member from now on
     */
    public synchronized Lapse restart(Lapse member) {
        kill(member);
        Lapse restarted = launch(addressOf(member));
        settle();
        return restarted;
    }

    /** Cuts a member off from the others, in both directions. Clients still reach it. */
    public synchronized void isolate(Lapse member) {
        MemberAddress address = addressOf(member);
        isolated.add(address);
        Isolation.isolate(address);
    }

    /** Ends {@link #isolate}. If the member then belongs to a majority, this returns once it serves. */
    public synchronized void heal(Lapse member) {
        MemberAddress address = addressOf(member);
        isolated.remove(address);
        Isolation.heal(address);
        settle();
    }

    /** Stops every member, and deletes their folders. */
    @Override
    public synchronized void close() {
        // Side by side, since each takes up to a second, and so that one's fault leaves no other running.
        CompletableFuture<?>[] closing = servers.values().stream()
                .map(server -> CompletableFuture.runAsync(server::close, task -> new Thread(task).start()))
                .toArray(CompletableFuture[]::new);
        Closeable files = () -> FileUtils.deleteFully(folder);
        try (files) {
            CompletableFuture.allOf(closing).join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            isolated.forEach(Isolation::heal);
        }
    }

    private synchronized void found() {
        addresses.forEach(this::launch);
        name = ServerThread.quorumStatusOf(primary()).name();
    }

    private Lapse launch(MemberAddress address) {
        Path dir = folder.resolve(String.valueOf(address.port()));
        try {
            Files.createDirectories(dir);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Lapse.Builder builder = Lapse.builder();
        settings.accept(builder);
        Lapse server = builder.port(address.port())
                .set("dir", dir.toString())
                .set(QuorumSettings.QUORUM_ADDRESS.name(), address.toString())
                .set(
                        QuorumSettings.QUORUM_MEMBERS.name(),
                        addresses.stream().map(MemberAddress::toString).toArray(String[]::new))
                .start();
        servers.put(address, server);
        return server;
    }

    private void settle() {
        if (hasMajority()) {
            primary();
        }
    }

    private @Nullable Lapse agreedPrimary() {
        List<QuorumStatus> views =
                connected().stream().map(ServerThread::quorumStatusOf).toList();
        return views.stream()
                .filter(QuorumStatus::isPrimary)
                .map(QuorumStatus::self)
                .filter(primary -> hasMajority()
                        && views.stream().allMatch(view -> view.trouble() == null && primary.equals(view.primary())))
                .findAny()
                .map(servers::get)
                .orElse(null);
    }

    private boolean hasMajority() {
        return connected().size() > addresses.size() / 2;
    }

    private List<Lapse> connected() {
        return members().stream()
                .filter(member -> !isolated.contains(addressOf(member)))
                .toList();
    }

    private MemberAddress addressOf(Lapse member) {
        return addresses.stream()
                .filter(address -> address.port() == member.port())
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(member + " is not a member of this quorum"));
    }
}
