package dev.lapse.simulation.quorum;

import dev.lapse.consensus.Consensus;
import dev.lapse.simulation.Dice;
import dev.lapse.simulation.quorum.Operation.Outcome;
import java.util.List;

/** Two counters. Transactions and large units raise both, so half of one shows. */
final class Counters extends Subject<Counters.State> {
    static final List<String> SETUP = List.of("SELECT 0", "MSET left 0 right 0");

    private static final String LARGE_UNIT = """
            local left = redis.call('INCR', KEYS[1])
            redis.call('SET', KEYS[3], string.rep('0123456789', ARGV[1] / 10))
            redis.call('DEL', KEYS[3])
            return {left, redis.call('INCR', KEYS[2])}""";

    record State(long left, long right) {}

    private final Dice dice;
    private int largeUnitsLeft;

    Counters(Dice dice) {
        super(0);
        this.dice = dice;
        largeUnitsLeft = dice.oneIn(4) ? 3 : 0;
    }

    @Override
    State initialState() {
        return new State(0, 0);
    }

    @Override
    Operation<State> drawWrite() {
        if (largeUnitsLeft > 0 && dice.oneIn(10)) {
            largeUnitsLeft--;
            int bytes = dice.nextInt(Consensus.MAX_ENTRY_BYTES, 2 * Consensus.MAX_ENTRY_BYTES);
            return script("large unit", LARGE_UNIT, List.of(3, "left", "right", "bulk", bytes), Counters::raiseBoth);
        }
        return dice.nextBoolean() ? raise() : transaction(List.of("INCR left", "INCR right"), Counters::raiseBoth);
    }

    Operation<State> raise() {
        return command(
                "INCR left", (state, sent) -> new Outcome<>(new State(state.left + 1, state.right), state.left + 1));
    }

    @Override
    Operation<State> drawRead() {
        return dice.oneIn(3)
                ? transaction(List.of("GET left", "GET right"), (state, sent) -> new Outcome<>(state, texts(state)))
                : readAll();
    }

    @Override
    Operation<State> readAll() {
        return read("MGET left right", Counters::texts);
    }

    private static Outcome<State> raiseBoth(State state, long sent) {
        return new Outcome<>(new State(state.left + 1, state.right + 1), List.of(state.left + 1, state.right + 1));
    }

    private static Object texts(State state) {
        return List.of(String.valueOf(state.left), String.valueOf(state.right));
    }
}
