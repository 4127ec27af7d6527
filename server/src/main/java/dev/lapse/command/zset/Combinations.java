package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.command.zset.Operands.Aggregate;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;

/** Unions, intersections and differences of sorted sets. */
record Combinations(boolean weighs, Function<Operands, List<Scored>> operation) {
    private static final String KEYS = " numkeys key [key ...]";
    private static final String WEIGHING = " [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX|COUNT]";

    static void declare(Family family) {
        new Combinations(true, Operands::union).declare(family, "zunion", "the members of any of the sets");
        new Combinations(true, operands -> operands.intersection(Long.MAX_VALUE))
                .declare(family, "zinter", "the members that all the sets share");
        new Combinations(false, Operands::difference)
                .declare(family, "zdiff", "the members that only the first set has");
        family.reads(
                        "zintercard" + KEYS + " [LIMIT limit]",
                        "Counts the members that all the sets share.",
                        Combinations::countShared)
                .countedKeys(1, KeyUse.READ);
    }

    private void declare(Family family, String name, String result) {
        String arguments = weighs ? KEYS + WEIGHING : KEYS;
        family.reads(name + arguments + " [WITHSCORES]", "Gives " + result + ".", this::reply)
                .countedKeys(1, KeyUse.READ);
        family.writes(name + "store destination" + arguments, "Stores " + result + ".", this::store)
                .key(KeyUse.OVERWRITE)
                .countedKeys(2, KeyUse.READ);
    }

    private void reply(Call call) {
        Operands operands = readOperands(call, 1);
        boolean withScores = false;
        for (Options options = new Options(call, 2 + operands.count()); options.hasMore(); ) {
            if (options.take("WITHSCORES")) {
                withScores = true;
            } else {
                takeWeighing(call, options, operands);
            }
        }
        List<Scored> members = combine(operands);
        ObjDoubleConsumer<Bytes> writer = Scored.beginReply(call.reply(), members.size(), withScores);
        members.forEach(scored -> writer.accept(scored.member(), scored.score()));
    }

    private void store(Call call) {
        Operands operands = readOperands(call, 2);
        for (Options options = new Options(call, 3 + operands.count()); options.hasMore(); ) {
            takeWeighing(call, options, operands);
        }
        if (operands.counts()) {
            // Servers before Redis 8.8 do not know the option.
            Scored.storeAndSendResult(
                    call, call.key(), combine(operands), call.command().name());
        } else {
            Scored.store(call, call.key(), combine(operands), call.command().name());
        }
    }

    private static void countShared(Call call) {
        Operands operands = readOperands(call, 1);
        long limit = 0;
        Options options = new Options(call, 2 + operands.count());
        while (options.take("LIMIT")) {
            limit = call.integer(options.value(), 0, Long.MAX_VALUE, "ERR LIMIT can't be negative");
        }
        options.end();
        long enough = limit == 0 ? Long.MAX_VALUE : limit;
        call.reply().integer(Math.min(enough, operands.intersection(enough).size()));
    }

    private List<Scored> combine(Operands operands) {
        List<Scored> members = operation.apply(operands);
        Collections.sort(members);
        return members;
    }

    private static Operands readOperands(Call call, int numKeysAt) {
        long count = call.integer(numKeysAt);
        if (count < 1) {
            throw new ErrorReply(
                    "ERR at least 1 input key is needed for '" + call.command().name() + "' command");
        }
        if (count >= call.count() - numKeysAt) {
            throw ErrorReply.syntax();
        }
        return new Operands(call, call.args(numKeysAt + 1, numKeysAt + 1 + (int) count));
    }

    private void takeWeighing(Call call, Options options, Operands operands) {
        if (weighs && options.take("WEIGHTS", operands.count())) {
            for (int i = 0; i < operands.count(); i++) {
                operands.weigh(i, call.decimal(options.value(), "ERR weight value is not a float"));
            }
        } else if (weighs && options.take("AGGREGATE")) {
            operands.aggregateBy(options.takeOneOf(Aggregate.values()).orElseThrow(ErrorReply::syntax));
        } else {
            throw ErrorReply.syntax();
        }
    }
}
