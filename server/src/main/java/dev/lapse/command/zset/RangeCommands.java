package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Span;
import dev.lapse.command.zset.Interval.Measure;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.value.ValueType;
import dev.lapse.value.zset.SortedSetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reading, counting, copying and removing ranges of a sorted set.
 *
 * <p>Where scores differ, members are not in lexical order, and what a lexical range covers depends on the layout in
 * memory. A write by such a range travels by rank, so that replicas do the same.
 */
final class RangeCommands {
    private static final String LIMIT = " [LIMIT offset count]";

    private RangeCommands() {}

    static void declare(Family family) {
        String query = "start stop [BYSCORE|BYLEX] [REV]" + LIMIT;
        reader(family, "zrange key " + query + " [WITHSCORES]", "Gives a range of members.", null, false);
        reader(family, "zrevrange key start stop [WITHSCORES]", "ZRANGE with REV.", Measure.RANK, true);
        reader(family, "zrangebyscore key min max [WITHSCORES]" + LIMIT, "ZRANGE with BYSCORE.", Measure.SCORE, false);
        reader(
                family,
                "zrevrangebyscore key max min [WITHSCORES]" + LIMIT,
                "ZRANGE with BYSCORE and REV.",
                Measure.SCORE,
                true);
        reader(family, "zrangebylex key min max" + LIMIT, "ZRANGE with BYLEX.", Measure.LEX, false);
        reader(family, "zrevrangebylex key max min" + LIMIT, "ZRANGE with BYLEX and REV.", Measure.LEX, true);
        family.writes(
                        "zrangestore destination source " + query,
                        "Copies a range of members to a key.",
                        RangeCommands::store)
                .key(1, KeyUse.OVERWRITE)
                .key(2, KeyUse.READ);
        counter(family, "zcount key min max", "Counts the members between two scores.", Measure.SCORE);
        counter(family, "zlexcount key min max", "Counts the members between two strings.", Measure.LEX);
        remover(family, "zremrangebyrank key start stop", "Removes the members between two ranks.", Measure.RANK);
        remover(family, "zremrangebyscore key min max", "Removes the members between two scores.", Measure.SCORE);
        remover(family, "zremrangebylex key min max", "Removes the members between two strings.", Measure.LEX);
    }

    private static void reader(
            Family family, String usage, String summary, @Nullable Measure measure, boolean descending) {
        family.reads(usage, summary, call -> read(call, new RangeQuery(call, 2, measure, descending)))
                .key(KeyUse.READ);
    }

    private static void counter(Family family, String usage, String summary, Measure measure) {
        family.reads(usage, summary, call -> count(call, measure)).fast().key(KeyUse.READ);
    }

    private static void remover(Family family, String usage, String summary, Measure measure) {
        family.removes(usage, summary, call -> remove(call, measure)).key(KeyUse.REMOVE);
    }

    private static void read(Call call, RangeQuery query) {
        SortedSetValue set = call.db().read(call.key(), ValueType.SORTED_SET);
        if (set == null) {
            call.reply().array(0);
            return;
        }
        Span ranks = query.ranksIn(set);
        ObjDoubleConsumer<Bytes> writer = Scored.beginReply(call.reply(), ranks.length(), query.withScores);
        set.forEach((int) ranks.from(), (int) ranks.to(), query.descending, writer);
    }

    private static void store(Call call) {
        RangeQuery query = new RangeQuery(call, 3, null, false);
        SortedSetValue source = call.db().readOrEmpty(call.arg(2), ValueType.SORTED_SET);
        Span ranks = query.ranksIn(source);
        call.claimWork(source, ranks.length());
        List<Scored> members = new ArrayList<>();
        source.forEach(
                (int) ranks.from(), (int) ranks.to(), false, (member, score) -> members.add(new Scored(member, score)));
        boolean travelsByRank = dependsOnLayout(query.measure(), source);
        Scored.store(call, call.key(), members, "zrangestore");
        if (travelsByRank && members.isEmpty()) {
            call.effect("DEL").add(call.key());
        } else if (travelsByRank) {
            call.effect("ZRANGESTORE").addAll(call.args(1, 3)).add(ranks.from()).add(ranks.to() - 1);
        }
    }

    private static void count(Call call, Measure measure) {
        Interval interval = Interval.parse(call, measure, 2, 3);
        SortedSetValue set = call.db().read(call.key(), ValueType.SORTED_SET);
        call.reply().integer(set == null ? 0 : interval.ranksIn(set).length());
    }

    private static void remove(Call call, Measure measure) {
        Interval interval = Interval.parse(call, measure, 2, 3);
        SortedSetValue set = call.db().edit(call.key(), ValueType.SORTED_SET);
        Span ranks = set == null ? Span.EMPTY : interval.ranksIn(set);
        if (set != null && ranks.length() > 0) {
            boolean travelsByRank = dependsOnLayout(measure, set);
            set.removeRanks((int) ranks.from(), (int) ranks.to());
            call.db().save(call.key(), set, EventClass.ZSET, call.command().name());
            if (travelsByRank) {
                call.effect("ZREMRANGEBYRANK").add(call.key()).add(ranks.from()).add(ranks.to() - 1);
            }
        }
        call.reply().integer(ranks.length());
    }

    private static boolean dependsOnLayout(Measure measure, SortedSetValue set) {
        return measure == Measure.LEX && set.size() > 1 && set.scoreAt(0) != set.scoreAt(set.size() - 1);
    }
}
