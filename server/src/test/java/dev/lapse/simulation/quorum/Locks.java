package dev.lapse.simulation.quorum;

import dev.lapse.simulation.Dice;
import dev.lapse.simulation.Promise;
import dev.lapse.simulation.quorum.Operation.Fate;
import dev.lapse.simulation.quorum.Operation.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Two locks and their fencing token, in a database of their own. A lock may expire once its time has truly passed, counted
 * from when the request was sent, and then it stays free until it is taken again.
 */
final class Locks extends Subject<Locks.State> {
    static final int DATABASE = 1;
    static final int MAX_MILLIS = 4000;
    static final List<String> SETUP =
            List.of("SELECT " + DATABASE, "SET token 0", "XGROUP CREATE __expired__ nobody 0 MKSTREAM");

    /** The token and the feed. */
    private static final int OTHER_KEYS = 2;

    private static final int LOCKS = 2;

    /** Times are whole milliseconds, and a primary's slews by half a millisecond a second. */
    private static final int TOLERANCE_MILLIS = 2 + MAX_MILLIS / 2000;

    private static final String TAKE = """
            if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return redis.call('INCR', KEYS[2]) end
            return 0""";
    private static final String RENEW = """
            if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
            return 0""";
    private static final String RELEASE = """
            if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end
            return 0""";

    record Hold(String owner, long sinceMillis, long untilMillis) {
        static final Hold FREE = new Hold(null, 0, 0);

        boolean isFree() {
            return owner == null;
        }

        @Override
        public String toString() {
            return isFree() ? "free" : owner + " until " + untilMillis + " ms";
        }
    }

    record State(List<Hold> holds, long token, int expiries) {
        State with(int lock, Hold hold, int moreTokens, int moreExpiries) {
            List<Hold> changed = new ArrayList<>(holds);
            changed.set(lock, hold);
            return new State(changed, token + moreTokens, expiries + moreExpiries);
        }

        long held() {
            return holds.stream().filter(hold -> !hold.isFree()).count();
        }
    }

    private record Claim(int lock, String owner, Operation<State> operation) {}

    private final Dice dice;
    private final List<Claim> claims = new ArrayList<>();
    private final NavigableSet<Long> excusedMillis = new TreeSet<>();
    private Set<String> fedOwners;
    private boolean mindingTime = true;
    private boolean mindingFeed = true;

    Locks(Dice dice) {
        super(DATABASE);
        this.dice = dice;
    }

    @Override
    State initialState() {
        return new State(List.of(Hold.FREE, Hold.FREE), 0, 0);
    }

    @Override
    Operation<State> drawWrite() {
        int lock = dice.nextInt(LOCKS);
        int millis = dice.nextBoolean() ? dice.nextInt(1, MAX_MILLIS) : dice.upTo(MAX_MILLIS);
        return switch (dice.nextInt(8)) {
            case 0, 1, 2 -> renew(lock, likelyOwner(lock), millis);
            case 3 -> release(lock, likelyOwner(lock));
            default -> take(lock, "owner-" + claims.size(), millis, dice.nextBoolean());
        };
    }

    @Override
    Operation<State> drawRead() {
        int lock = dice.nextInt(LOCKS);
        return switch (dice.nextInt(5)) {
            case 0 -> read("KEYCOUNT lock:", State::held);
            case 1 -> read("DBSIZE", state -> state.held() + OTHER_KEYS);
            case 2 -> readAll();
            default -> read("GET lock:" + lock, state -> state.holds.get(lock).owner);
        };
    }

    @Override
    Operation<State> readAll() {
        return read(
                "MGET lock:0 lock:1 token",
                state ->
                        Arrays.asList(state.holds.get(0).owner, state.holds.get(1).owner, String.valueOf(state.token)));
    }

    /** For the end, when no lock is left: until then a dead key may still be on its way to the feed. */
    Operation<State> countExpiries() {
        return read("XLEN __expired__", state -> mindingFeed ? (Object) (long) state.expiries : Operation.ANY_REPLY);
    }

    @Override
    List<State> driftFrom(State state, long untilMillis) {
        List<State> states = new ArrayList<>();
        for (int lock = 0; lock < LOCKS; lock++) {
            Hold hold = state.holds.get(lock);
            if (!hold.isFree()
                    && (!mindingTime || mayExpire(hold, untilMillis))
                    && (!mindingFeed || fedOwners.contains(hold.owner))) {
                states.add(state.with(lock, Hold.FREE, 0, mindingFeed ? 1 : 0));
            }
        }
        return states;
    }

    private boolean mayExpire(Hold hold, long millis) {
        Long excuse = excusedMillis.floor(millis);
        return hold.untilMillis - TOLERANCE_MILLIS <= millis || (excuse != null && excuse >= hold.sinceMillis);
    }

    /** The locks that are held at this time may end early. See {@link ColdStarts}. */
    void excuse(long millis) {
        excusedMillis.add(millis);
    }

    /** The owners in the feed at the end. Just these may have expired, and with their count right, all of them have. */
    void learnExpired(List<String> owners) {
        fedOwners = Set.copyOf(owners);
        Promise.FEED.require(fedOwners.size() == owners.size(), () -> "It holds " + owners);
    }

    /** Asks for less and less, to name the promise that is broken. */
    @Override
    void check() {
        Optional<String> objection = new Linearization<>(this).objection();
        if (objection.isPresent()) {
            mindingFeed = false;
            String withoutFeed = new Linearization<>(this)
                    .objection()
                    .orElseThrow(() -> Promise.FEED.broken("It holds " + fedOwners + ". " + objection.get()));
            mindingTime = false;
            super.check();
            throw Promise.LOCKS.broken(withoutFeed);
        }
    }

    private Operation<State> take(int lock, String owner, int millis, boolean fenced) {
        Operation.Meaning<State> meaning = (state, sent) -> {
            if (!state.holds.get(lock).isFree()) {
                return new Outcome<>(state, fenced ? (Object) 0L : null);
            }
            State taken = state.with(lock, new Hold(owner, sent, sent + millis), fenced ? 1 : 0, 0);
            return new Outcome<>(taken, fenced ? taken.token : "OK");
        };
        Operation<State> operation = fenced
                ? script("take", TAKE, List.of(2, "lock:" + lock, "token", owner, millis), meaning)
                : command("SET lock:" + lock + " " + owner + " NX PX " + millis, meaning);
        claims.add(new Claim(lock, owner, operation));
        return operation;
    }

    private Operation<State> renew(int lock, String owner, int millis) {
        return script(
                "renew",
                RENEW,
                List.of(1, "lock:" + lock, owner, millis),
                (state, sent) -> replaceOwn(state, lock, owner, new Hold(owner, sent, sent + millis)));
    }

    private Operation<State> release(int lock, String owner) {
        return script(
                "release",
                RELEASE,
                List.of(1, "lock:" + lock, owner),
                (state, sent) -> replaceOwn(state, lock, owner, Hold.FREE));
    }

    private static Outcome<State> replaceOwn(State state, int lock, String owner, Hold hold) {
        return owner.equals(state.holds.get(lock).owner)
                ? new Outcome<>(state.with(lock, hold, 0, 0), 1L)
                : new Outcome<>(state, 0L);
    }

    private String likelyOwner(int lock) {
        boolean onlyGranted = !dice.oneIn(4);
        return claims.stream()
                .filter(claim -> claim.lock == lock && (!onlyGranted || wasGranted(claim.operation)))
                .reduce((earlier, later) -> later)
                .map(Claim::owner)
                .orElse("nobody");
    }

    private static boolean wasGranted(Operation<State> claim) {
        return claim.fate == Fate.ANSWERED && claim.reply != null && !claim.reply.equals(0L);
    }
}
