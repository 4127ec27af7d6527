package dev.lapse.command.set;

import static dev.lapse.engine.table.KeyUse.OVERWRITE;
import static dev.lapse.engine.table.KeyUse.READ;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.KeyWrites;
import dev.lapse.command.Options;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.set.SetValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Unions, intersections and differences. A key that is absent counts as an empty set. */
final class SetAlgebraCommands {
    private SetAlgebraCommands() {}

    static void declare(Family family) {
        declarePair(family, "sunion", "the members of any of the sets", SetAlgebraCommands::union);
        declarePair(
                family, "sinter", "the members that all the sets have", (db, sets) -> collect(db, intersection(sets)));
        declarePair(
                family,
                "sdiff",
                "the members that only the first set has",
                (db, sets) -> collect(db, difference(db, sets)));
        family.reads(
                        "sintercard numkeys key [key ...] [LIMIT limit]",
                        "Counts the members that all the sets have.",
                        SetAlgebraCommands::countIntersection)
                .countedKeys(1, READ);
    }

    private static void declarePair(
            Family family, String name, String result, BiFunction<Database, List<SetValue>, SetValue> operation) {
        family.reads(
                        name + " key [key ...]",
                        "Returns " + result + ".",
                        call -> SetCommands.replyWith(call, operation.apply(call.db(), readAll(call, call.args(1)))))
                .keys(1, -1, READ);
        family.writes(
                        name + "store destination key [key ...]",
                        "Stores " + result + ".",
                        call -> store(call, operation.apply(call.db(), readAll(call, call.args(2)))))
                .key(OVERWRITE)
                .keys(2, -1, READ);
    }

    private static List<SetValue> readAll(Call call, List<Bytes> keys) {
        return keys.stream().map(key -> SetCommands.readOrEmpty(call, key)).toList();
    }

    private static void store(Call call, SetValue result) {
        KeyWrites.storeResult(
                call, call.key(), result, EventClass.SET, call.command().name());
        call.reply().integer(result.size());
    }

    private static void countIntersection(Call call) {
        long keys = call.integer(1, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
        if (keys > call.count() - 2) {
            throw new ErrorReply("ERR Number of keys can't be greater than number of args");
        }
        int keysEnd = 2 + (int) keys;
        long limit = 0;
        Options options = new Options(call, keysEnd);
        while (options.take("LIMIT", 1)) {
            limit = call.integer(options.value(), 0, Long.MAX_VALUE, "ERR LIMIT can't be negative");
        }
        options.end();
        Stream<Bytes> common = intersection(readAll(call, call.args(2, keysEnd)));
        call.reply().integer((limit == 0 ? common : common.limit(limit)).count());
    }

    private static SetValue union(Database db, List<SetValue> sets) {
        SetValue union = db.create(ValueType.SET);
        sets.forEach(set -> set.forEach(union::add));
        return union;
    }

    private static Stream<Bytes> intersection(List<SetValue> sets) {
        List<SetValue> bySize =
                sets.stream().sorted(Comparator.comparingInt(SetValue::size)).toList();
        Stream<Bytes> candidates = bySize.get(0).stream();
        List<SetValue> others = bySize.subList(1, bySize.size());
        return candidates.filter(member -> others.stream().allMatch(other -> other.contains(member)));
    }

    /** Sets smaller than the first are merged and the rest are probed, so none costs more than its own size. */
    private static Stream<Bytes> difference(Database db, List<SetValue> sets) {
        SetValue first = sets.get(0);
        List<SetValue> small = new ArrayList<>();
        List<SetValue> probed = new ArrayList<>();
        sets.subList(1, sets.size()).forEach(other -> (other.size() < first.size() ? small : probed).add(other));
        probed.add(union(db, small));
        return first.stream().filter(member -> probed.stream().noneMatch(other -> other.contains(member)));
    }

    private static SetValue collect(Database db, Stream<Bytes> members) {
        SetValue set = db.create(ValueType.SET);
        members.forEach(set::add);
        return set;
    }
}
