package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.Span;
import dev.lapse.engine.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.SortedSetValue;
import dev.lapse.value.SortedSetValue.Prefix;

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
    record Cuts(Prefix belowMin, Prefix upToMax) implements Interval {
        @Override
        public Span ranksIn(SortedSetValue set) {
            int from = set.countWhile(belowMin);
            return new Span(from, Math.max(from, set.countWhile(upToMax)));
        }
    }

    private static Prefix scoreCut(Bytes word, boolean isMax) {
        boolean exclusive = !word.isEmpty() && word.at(0) == '(';
        double bound = Numbers.parseDoubleLeniently(exclusive ? word.slice(1, word.length()) : word);
        if (Double.isNaN(bound)) {
            throw new ErrorReply("ERR min or max is not a float");
        }
        return exclusive == isMax ? (member, score) -> score < bound : (member, score) -> score <= bound;
    }

    private static Prefix lexCut(Bytes word, boolean isMax) {
        if (word.is("-") || word.is("+")) {
            boolean afterAll = word.is("+");
            return (member, score) -> afterAll;
        }
        if (word.isEmpty() || (word.at(0) != '(' && word.at(0) != '[')) {
            throw new ErrorReply("ERR min or max not valid string range item");
        }
        Bytes bound = word.slice(1, word.length());
        boolean exclusive = word.at(0) == '(';
        return exclusive == isMax
                ? (member, score) -> member.compareTo(bound) < 0
                : (member, score) -> member.compareTo(bound) <= 0;
    }
}
