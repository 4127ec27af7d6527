package dev.lapse.rdb;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntConsumer;

/**
 * Nested loops that can rest after any round, so that a large value is read or written over many slices. A loop that is
 * added during a round runs to its end before the loop around it goes on.
 */
final class Steps<X extends Exception> {
    interface Action<X extends Exception> {
        void run() throws X;
    }

    interface Round<X extends Exception> {
        /** Returns false if the loop is over. It has then added no other. */
        boolean run() throws X;
    }

    private record Loop<X extends Exception>(Round<X> round, Action<X> after) {}

    private final Deque<Loop<X>> loops = new ArrayDeque<>(4);

    void loop(Round<X> round, Action<X> after) {
        loops.push(new Loop<>(round, after));
    }

    void loop(Round<X> round) {
        loop(round, () -> {});
    }

    void repeat(long times, Action<X> action, Action<X> after) {
        long[] left = {times};
        loop(
                () -> {
                    if (left[0]-- == 0) {
                        return false;
                    }
                    action.run();
                    return true;
                },
                after);
    }

    void repeat(long times, Action<X> action) {
        repeat(times, action, () -> {});
    }

    /** As {@link #repeat}, with the number of each round, from 0. */
    void count(int times, IntConsumer action, Action<X> after) {
        int[] next = {0};
        repeat(times, () -> action.accept(next[0]++), after);
    }

    /** Runs one round, and returns whether any loop is left. */
    boolean advance() throws X {
        Loop<X> innermost = loops.peek();
        if (innermost != null && !innermost.round.run()) {
            loops.pop();
            innermost.after.run();
        }
        return !loops.isEmpty();
    }

    void finish() throws X {
        while (!loops.isEmpty()) {
            advance();
        }
    }
}
