package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.Span;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.zset.SortedSetValue;
import java.util.function.ToIntFunction;

/** The two bounds of a range of members, in one of three measures. */
sealed interface Interval {
    enum Measure {
        RANK,
        SCORE,
        LEX
    }

    /** The ranks of the members within the bounds. */
    Span ranksIn(SortedSetValue set);

    static Interval parse(Call call, Measure measure, int minAt, int maxAt) {
        return switch (measure) {
            case RANK -> new Indexes(call.integer(minAt), call.integer(maxAt));
            case SCORE -> new Cuts(scoreCut(call.arg(minAt), false), scoreCut(call.arg(maxAt), true));
            case LEX -> new Cuts(lexCut(call.arg(minAt), false), lexCut(call.arg(maxAt), true));
        };
    }

    record Indexes(long start, long stop) implements Interval {
        @Override
        public Span ranksIn(SortedSetValue set) {
            return Span.ofIndexes(start, stop, set.size());
        }
    }

    /** Each bound as the members that come before it. */
    record Cuts(ToIntFunction<SortedSetValue> belowMin, ToIntFunction<SortedSetValue> upToMax) implements Interval {
        @Override
        public Span ranksIn(SortedSetValue set) {
            int from = belowMin.applyAsInt(set);
            return new Span(from, Math.max(from, upToMax.applyAsInt(set)));
        }
    }

    private static ToIntFunction<SortedSetValue> scoreCut(Bytes word, boolean isMax) {
        boolean exclusive = !word.isEmpty() && word.at(0) == '(';
        double bound = Numbers.parseDoubleLeniently(exclusive ? word.slice(1, word.length()) : word);
        if (Double.isNaN(bound)) {
            throw new ErrorReply("ERR min or max is not a float");
        }
        return set -> set.countBelow(bound, exclusive != isMax);
    }

    private static ToIntFunction<SortedSetValue> lexCut(Bytes word, boolean isMax) {
        if (word.is("-") || word.is("+")) {
            boolean afterAll = word.is("+");
            return set -> afterAll ? set.size() : 0;
        }
        if (word.isEmpty() || (word.at(0) != '(' && word.at(0) != '[')) {
            throw new ErrorReply("ERR min or max not valid string range item");
        }
        Bytes bound = word.slice(1, word.length());
        boolean exclusive = word.at(0) == '(';
        return exclusive == isMax
                ? set -> set.countWhile(member -> member.compareTo(bound) < 0)
                : set -> set.countWhile(member -> member.compareTo(bound) <= 0);
    }
}
