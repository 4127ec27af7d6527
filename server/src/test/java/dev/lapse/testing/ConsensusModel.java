package dev.lapse.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.Setup;
import dev.lapse.loop.TimeSlice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * All that the interface {@code Consensus} allows, for every quorum of a {@link World}, in one thread. It is no Raft: it
 * sees all members at once, and keeps one true log for each quorum. Members are known by their client ports.
 */
public final class ConsensusModel {
    private static final String STORE_FILE = Setup.LOG_FOLDER + "/store";

    /** What a member keeps across restarts. Its disk has only the store's number, so an empty disk is a wiped member. */
    static final class Store {
        final MemberAddress owner;
        ModelQuorum quorum;
        long term;
        long storedIndex = -1;
        long commitIndex = -1;
        long snapshotIndex = -1;
        byte[] snapshot;

        Store(MemberAddress owner) {
            this.owner = owner;
        }
    }

    /** Tells when a condition has held for a while without a break. */
    final class Wait {
        private long dueNanos = -1;

        boolean isOver(boolean condition, Odds.Delay delay) {
            if (condition && dueNanos < 0) {
                dueNanos = after(delay);
            }
            boolean over = condition && isDue(dueNanos);
            if (over || !condition) {
                dueNanos = -1;
            }
            return over;
        }
    }

    private final LongSupplier nanos;
    private final Odds odds;
    private final List<Store> stores = new ArrayList<>();
    private final List<ModelQuorum> quorums = new ArrayList<>();
    private final Map<Integer, ModelLog> logs = new LinkedHashMap<>();
    private final Map<Integer, Integer> sides = new HashMap<>();
    private Consumer<String> trace = event -> {};
    private int lastSide;
    private long idleNanos;

    ConsensusModel(LongSupplier nanos, RandomGenerator random) {
        this.nanos = nanos;
        this.odds = new Odds(random);
    }

    public Odds odds() {
        return odds;
    }

    /** Tells of elections, snapshots, changes of membership and mishaps. */
    public void traceTo(Consumer<String> listener) {
        trace = listener;
    }

    /** Cuts these members off from all others, though not from each other or from clients. */
    public void partition(List<Integer> ports) {
        lastSide++;
        ports.forEach(port -> sides.put(port, lastSide));
    }

    public void heal() {
        sides.clear();
    }

    /** Does what is due. Returns the nanoseconds until more is, or zero if a member was woken. */
    public long step() {
        idleNanos = TimeSlice.IDLE;
        quorums.forEach(ModelQuorum::step);
        logs.values().forEach(ModelLog::step);
        return idleNanos;
    }

    ModelLog open(Setup setup, FakeDisk disk) throws IOException {
        MemberAddress self = setup.self();
        if (logs.containsKey(self.port())) {
            throw new ConsensusException("the peer port " + self.peerPort() + " is in use");
        }
        Store store = disk.info(STORE_FILE) == null
                ? newStore(setup, disk)
                : stores.get(Integer.parseInt(new String(disk.get(STORE_FILE), UTF_8)));
        if (!store.owner.name().equals(self.name())) {
            throw new ConsensusException("this folder belongs to the member " + store.owner);
        }
        if (happens(Odds.Mishap.FORGOTTEN_COMMITS, self)) {
            store.commitIndex = odds.between(store.snapshotIndex, store.commitIndex);
        }
        ModelLog log = new ModelLog(this, setup, disk, store);
        logs.put(self.port(), log);
        return log;
    }

    private Store newStore(Setup setup, FakeDisk disk) throws IOException {
        Store store = new Store(setup.self());
        List<MemberAddress> founders = setup.founders();
        if (founders.equals(List.of(setup.self()))) {
            store.quorum = new ModelQuorum(this, founders);
            quorums.add(store.quorum);
            if (setup.seed() != null) {
                store.quorum.seed(store, disk.getSynced(setup.seed()));
                disk.delete(setup.seed());
            }
        } else if (founders.contains(setup.self())
                && quorums.stream().noneMatch(quorum -> Set.copyOf(founders).equals(quorum.founders()))) {
            quorums.add(new ModelQuorum(this, founders));
        }
        disk.put(STORE_FILE, String.valueOf(stores.size()).getBytes(UTF_8));
        stores.add(store);
        return store;
    }

    void closed(ModelLog log) {
        logs.remove(log.address().port(), log);
    }

    /** Null unless it is open. */
    ModelLog logAt(int port) {
        return logs.get(port);
    }

    boolean areInTouch(ModelLog one, ModelLog other) {
        return one != null && other != null && one.isAwake() && other.isAwake() && sideOf(one) == sideOf(other);
    }

    private int sideOf(ModelLog log) {
        return sides.getOrDefault(log.address().port(), 0);
    }

    boolean happens(Odds.Mishap mishap, MemberAddress victim) {
        boolean happens = odds.happens(mishap);
        if (happens) {
            trace(victim, "suffers " + mishap);
        }
        return happens;
    }

    void trace(MemberAddress member, String event) {
        trace.accept(member.port() + " " + event);
    }

    long now() {
        return nanos.getAsLong();
    }

    long after(Odds.Delay delay) {
        return now() + odds.nanosOf(delay);
    }

    /** If it is not, the step asks to be repeated then. */
    boolean isDue(long dueNanos) {
        if (dueNanos > now()) {
            idleNanos = Math.min(idleNanos, dueNanos - now());
        }
        return dueNanos <= now();
    }

    void changed() {
        idleNanos = 0;
    }
}
