package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.Options;
import dev.lapse.command.SampleRequest;
import dev.lapse.command.ScanRequest;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.value.ValueType;
import dev.lapse.value.zset.SortedSetValue;
import org.jspecify.annotations.Nullable;

/** Adding, removing and looking up the members of sorted sets. */
public final class SortedSetCommands {
    private SortedSetCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.SORTED_SET);
        family.writes(
                        "zadd key [NX|XX] [GT|LT] [CH] [INCR] score member [score member ...]",
                        "Adds members to a sorted set, or changes their scores.",
                        call -> new Addition(false).parseAndRun(call))
                .fast()
                .key(KeyUse.MODIFY)
                .element(-1);
        family.writes(
                        "zincrby key increment member",
                        "Adds to a member's score.",
                        call -> new Addition(true).parseAndRun(call))
                .fast()
                .key(KeyUse.UPDATE)
                .element(3);
        family.removes("zrem key member [member ...]", "Removes members from a sorted set.", SortedSetCommands::remove)
                .fast()
                .key(KeyUse.REMOVE)
                .element(2);
        family.reads("zcard key", "Counts a sorted set's members.", SortedSetCommands::size)
                .fast()
                .key(KeyUse.INSPECT);
        family.reads("zscore key member", "Gives a member's score.", SortedSetCommands::scores)
                .fast()
                .key(KeyUse.READ)
                .element(2);
        family.reads(
                        "zmscore key member [member ...]",
                        "Gives the scores of several members.",
                        SortedSetCommands::manyScores)
                .fast()
                .key(KeyUse.READ);
        family.reads("zrank key member [WITHSCORE]", "Counts the members below a member.", call -> rank(call, false))
                .fast()
                .key(KeyUse.READ)
                .element(2);
        family.reads("zrevrank key member [WITHSCORE]", "Counts the members above a member.", call -> rank(call, true))
                .fast()
                .key(KeyUse.READ);
        family.reads(
                        "zrandmember key [count [WITHSCORES]]",
                        "Gives random members of a sorted set.",
                        SortedSetCommands::random)
                .key(KeyUse.READ);
        family.reads(
                        "zscan key cursor [MATCH pattern] [COUNT count] [NOSCORES]",
                        "Goes through a sorted set a few members at a time.",
                        SortedSetCommands::scan)
                .key(KeyUse.READ);
        RangeCommands.declare(family);
        SortedSetPops.declare(family);
        Combinations.declare(family);
    }

    private static void remove(Call call) {
        SortedSetValue set = call.db().edit(call.key(), ValueType.SORTED_SET);
        int removed = 0;
        for (int i = 2; set != null && i < call.count(); i++) {
            removed += set.remove(call.arg(i)) ? 1 : 0;
        }
        if (set != null && removed > 0) {
            call.db().save(call.key(), set, EventClass.ZSET, "zrem");
        }
        call.reply().integer(removed);
    }

    private static void size(Call call) {
        SortedSetValue set = read(call);
        call.reply().integer(set == null ? 0 : set.size());
    }

    private static void manyScores(Call call) {
        call.reply().array(call.count() - 2);
        scores(call);
    }

    private static void scores(Call call) {
        SortedSetValue set = read(call);
        for (int i = 2; i < call.count(); i++) {
            Scored.replyWithScore(call.reply(), set == null ? Double.NaN : set.score(call.arg(i)));
        }
    }

    private static void rank(Call call, boolean descending) {
        if (call.count() > 4) {
            throw ErrorReply.wrongArity(call.command().name());
        }
        Options options = new Options(call, 3);
        boolean withScore = options.take("WITHSCORE");
        options.end();
        SortedSetValue set = read(call);
        int rank = set == null ? SortedSetValue.ABSENT : set.rank(call.arg(2));
        Reply reply = call.reply();
        if (set != null && rank != SortedSetValue.ABSENT) {
            int shown = descending ? set.size() - 1 - rank : rank;
            if (withScore) {
                reply.array(2).integer(shown).decimal(set.score(call.arg(2)));
            } else {
                reply.integer(shown);
            }
        } else if (withScore) {
            reply.nilArray();
        } else {
            reply.nil();
        }
    }

    private static void random(Call call) {
        SampleRequest request = new SampleRequest(call, "WITHSCORES");
        SortedSetValue set = call.db().readOrEmpty(call.key(), ValueType.SORTED_SET);
        if (request.begin(set.size())) {
            set.sample(request.count(), call.random(), (member, score) -> {
                request.add(member);
                if (request.isPaired()) {
                    call.reply().decimal(score);
                }
            });
        }
    }

    private static void scan(Call call) {
        ScanRequest.ofKey(
                call,
                ValueType.SORTED_SET,
                "NOSCORES",
                (set, cursor, request) -> set.scan(cursor, request.count(), (member, score) -> {
                    if (request.offer(member) && !request.hasOwnOption()) {
                        request.add(Bytes.of(Numbers.formatDouble(score)));
                    }
                }));
    }

    private static @Nullable SortedSetValue read(Call call) {
        return call.db().read(call.key(), ValueType.SORTED_SET);
    }
}
