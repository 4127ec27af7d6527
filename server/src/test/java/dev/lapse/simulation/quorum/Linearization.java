package dev.lapse.simulation.quorum;

import static java.util.stream.Collectors.joining;

import dev.lapse.simulation.quorum.History.Moment;
import dev.lapse.simulation.quorum.Operation.Fate;
import dev.lapse.simulation.quorum.Operation.Outcome;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A depth-first search for an order of one subject's operations in which its model gives every reply that was heard. The
 * order keeps to real time and to each connection's pipeline. It leaves out what was refused, and may leave out what got
 * no reply.
 */
final class Linearization<S> {
    private static final int MAX_POSITIONS = 3_000_000;
    private static final int SHOWN_STEPS = 12;

    private record Position<S>(BitSet placed, S state) {}

    /** The steps taken, the last first. The operation is null where the state changed by itself. */
    private record Path<S>(Path<S> before, Operation<S> operation, S state) {}

    private final Subject<S> subject;
    private final List<Operation<S>> operations;
    private final int[] previousOnConnection;
    private final BitSet answered = new BitSet();
    private final Set<Position<S>> seen = new HashSet<>();
    private BitSet furthest;
    private Path<S> furthestPath;
    private int mostAnswersPlaced = -1;

    Linearization(Subject<S> subject) {
        this.subject = subject;
        operations = subject.operations.stream()
                .filter(operation -> operation.fate != Fate.REFUSED)
                .toList();
        previousOnConnection = new int[operations.size()];
        Map<String, Integer> last = new HashMap<>();
        for (int i = 0; i < operations.size(); i++) {
            previousOnConnection[i] = last.getOrDefault(operations.get(i).connection, -1);
            last.put(operations.get(i).connection, i);
            answered.set(i, operations.get(i).fate == Fate.ANSWERED);
        }
    }

    /** Empty if there is such an order, and otherwise the point beyond which none goes. */
    Optional<String> objection() {
        return search(new BitSet(), 0, new Path<>(null, null, subject.initialState()))
                ? Optional.empty()
                : Optional.of(describeDeadEnd());
    }

    private boolean search(BitSet placed, int answersPlaced, Path<S> path) {
        if (answersPlaced == answered.cardinality()) {
            return true;
        }
        S state = path.state;
        if (!seen.add(new Position<>(placed, state))) {
            return false;
        }
        if (seen.size() > MAX_POSITIONS) {
            throw new IllegalStateException("the search has grown too large. " + describeDeadEnd());
        }
        if (answersPlaced > mostAnswersPlaced) {
            mostAnswersPlaced = answersPlaced;
            furthest = placed;
            furthestPath = path;
        }
        List<Integer> next = next(placed);
        Map<Integer, S> answersThatFit = new TreeMap<>();
        for (int i : next) {
            Operation<S> operation = operations.get(i);
            Outcome<S> outcome = answered.get(i) ? operation.meaning.in(state, operation.sent.millis()) : null;
            if (outcome != null && fits(outcome, operation)) {
                if (outcome.state() == state) {
                    // What changes nothing cannot be in the way later, so no other order needs a try.
                    return search(with(placed, i), answersPlaced + 1, new Path<>(path, operation, state));
                }
                answersThatFit.put(i, outcome.state());
            }
        }
        for (Map.Entry<Integer, S> fit : answersThatFit.entrySet()) {
            Path<S> longer = new Path<>(path, operations.get(fit.getKey()), fit.getValue());
            if (search(with(placed, fit.getKey()), answersPlaced + 1, longer)) {
                return true;
            }
        }
        int mostUrgent = mostUrgent(placed, false);
        if (!answered.get(mostUrgent) && search(withOnly(placed, mostUrgent), answersPlaced, path)) {
            return true;
        }
        for (S drifted : subject.driftFrom(
                state, operations.get(mostUrgent(placed, true)).settled.millis())) {
            if (search(placed, answersPlaced, new Path<>(path, null, drifted))) {
                return true;
            }
        }
        for (int i : next) {
            Operation<S> operation = operations.get(i);
            Outcome<S> outcome = answered.get(i) ? null : operation.meaning.in(state, operation.sent.millis());
            if (outcome != null
                    && outcome.state() != state
                    && search(with(placed, i), answersPlaced, new Path<>(path, operation, outcome.state()))) {
                return true;
            }
        }
        return false;
    }

    private static boolean fits(Outcome<?> outcome, Operation<?> operation) {
        return outcome.reply() == Operation.ANY_REPLY || Objects.equals(outcome.reply(), operation.reply);
    }

    /** Those that may come next. */
    private List<Integer> next(BitSet placed) {
        Moment horizon = operations.get(mostUrgent(placed, false)).settled;
        List<Integer> next = new ArrayList<>();
        for (int i = placed.nextClearBit(0);
                i < operations.size() && operations.get(i).sent.isBefore(horizon);
                i = placed.nextClearBit(i + 1)) {
            int ahead = previousOnConnection[i];
            while (ahead >= 0 && !answered.get(ahead)) {
                ahead = previousOnConnection[ahead];
            }
            if (ahead < 0 || placed.get(ahead)) {
                next.add(i);
            }
        }
        return next;
    }

    /** Of those that are not placed, the one that was settled first. */
    private int mostUrgent(BitSet placed, boolean ofAnswered) {
        int urgent = -1;
        Moment first = Moment.NEVER;
        for (int i = placed.nextClearBit(0);
                i < operations.size() && operations.get(i).sent.isBefore(first);
                i = placed.nextClearBit(i + 1)) {
            if ((answered.get(i) || !ofAnswered) && operations.get(i).settled.isBefore(first)) {
                urgent = i;
                first = operations.get(i).settled;
            }
        }
        return urgent;
    }

    /** What is ahead of it on its connection, and not placed yet, had no reply and is left out. */
    private BitSet with(BitSet placed, int operation) {
        BitSet more = withOnly(placed, operation);
        for (int i = previousOnConnection[operation]; i >= 0 && !answered.get(i); i = previousOnConnection[i]) {
            more.set(i);
        }
        return more;
    }

    private static BitSet withOnly(BitSet placed, int operation) {
        BitSet more = (BitSet) placed.clone();
        more.set(operation);
        return more;
    }

    private String describeDeadEnd() {
        List<String> steps = new ArrayList<>();
        for (Path<S> step = furthestPath; step.before != null && steps.size() < SHOWN_STEPS; step = step.before) {
            steps.add(0, "  " + (step.operation == null ? "by itself: " + step.state : step.operation));
        }
        return "The longest order that explains the replies ends with\n%s\nIn the state %s, none of these leads on:\n%s"
                .formatted(
                        String.join("\n", steps),
                        furthestPath.state,
                        next(furthest).stream()
                                .map(i -> "  " + operations.get(i))
                                .collect(joining("\n")));
    }
}
