package dev.lapse.command.zset;

import dev.lapse.command.Options;
import dev.lapse.command.Span;
import dev.lapse.command.zset.Interval.Measure;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Flag;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.zset.SortedSetValue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The arguments of {@code ZRANGE} and its kin, from the two bounds on. */
final class RangeQuery {
    private static final long UNLIMITED = -1;

    boolean descending;
    boolean withScores;

    private final Interval interval;
    private @Nullable Measure measure;
    private long offset;
    private long limit = UNLIMITED;

    /** Without a measure, the options choose both it and the direction. */
    RangeQuery(Call call, int boundsAt, @Nullable Measure measure, boolean descending) {
        this.measure = measure;
        this.descending = descending;
        parseOptions(call, boundsAt + 2);
        check();
        boolean maxFirst = this.descending && measure() != Measure.RANK;
        interval =
                Interval.parse(call, measure(), maxFirst ? boundsAt + 1 : boundsAt, maxFirst ? boundsAt : boundsAt + 1);
    }

    Measure measure() {
        return Objects.requireNonNullElse(measure, Measure.RANK);
    }

    /** The chosen ranks, counted from the lowest member whatever the direction. */
    Span ranksIn(SortedSetValue set) {
        Span all = interval.ranksIn(set);
        if (measure() == Measure.RANK) {
            return descending ? all.mirrored(set.size()) : all;
        }
        if (offset < 0 || offset >= all.length()) {
            return Span.EMPTY;
        }
        long length = Math.min(all.length() - offset, limit < 0 ? Long.MAX_VALUE : limit);
        long from = descending ? all.to() - offset - length : all.from() + offset;
        return new Span(from, from + length);
    }

    private void parseOptions(Call call, int first) {
        boolean mayReverse = measure == null;
        for (Options options = new Options(call, first); options.hasMore(); ) {
            if (!call.command().has(Flag.WRITE) && options.take("WITHSCORES")) {
                withScores = true;
            } else if (options.take("LIMIT", 2)) {
                offset = call.integer(options.value());
                limit = call.integer(options.value());
            } else if (mayReverse && !descending && options.take("REV")) {
                descending = true;
            } else if (measure == null && options.take("BYSCORE")) {
                measure = Measure.SCORE;
            } else if (measure == null && options.take("BYLEX")) {
                measure = Measure.LEX;
            } else {
                throw ErrorReply.syntax();
            }
        }
    }

    private void check() {
        if (limit != UNLIMITED && measure() == Measure.RANK) {
            throw new ErrorReply(
                    "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
        }
        if (withScores && measure() == Measure.LEX) {
            throw new ErrorReply("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
        }
    }
}
