package dev.lapse.command.geo;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.command.zset.Addition;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.journal.Effect;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.zset.SortedSetValue;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Adding positions and looking them up. */
public final class GeoCommands {
    private static final int WORDS_PER_POINT = 3;

    private GeoCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.GEO);
        family.writes(
                        "geoadd key [NX|XX] [CH] longitude latitude member [longitude latitude member ...]",
                        "Adds members at positions, or moves them.",
                        GeoCommands::add)
                .key(KeyUse.MODIFY);
        family.reads("geopos key [member ...]", "Gives the positions of members.", GeoCommands::positions)
                .key(KeyUse.READ);
        family.reads("geohash key [member ...]", "Gives the standard geohashes of members.", GeoCommands::geohashes)
                .key(KeyUse.READ);
        family.reads(
                        "geodist key member member [M|KM|FT|MI]",
                        "Gives the distance between two members.",
                        GeoCommands::distance)
                .key(KeyUse.READ);
        GeoSearches.declare(family);
    }

    static @Nullable Position positionOf(@Nullable SortedSetValue set, Bytes member) {
        double score = set == null ? Double.NaN : set.score(member);
        return Double.isNaN(score) ? null : Position.ofScore(score);
    }

    private static void add(Call call) {
        Addition addition = new Addition(false);
        Options options = new Options(call, 2);
        for (boolean taken = true; taken; ) {
            taken = addition.takeBasicOption(options);
        }
        int first = options.position();
        int words = call.count() - first;
        if (words == 0 || words % WORDS_PER_POINT != 0 || addition.excludesEveryMember()) {
            throw ErrorReply.syntax();
        }
        double[] scores = new double[words / WORDS_PER_POINT];
        Arrays.setAll(scores, i -> (double) GeoText.position(call, new Options(call, first + i * WORDS_PER_POINT))
                .score());
        if (addition.run(call, scores, WORDS_PER_POINT)) {
            Effect effect = call.effect("ZADD").addAll(call.args(1, first));
            for (int i = 0; i < scores.length; i++) {
                effect.add((long) scores[i]).add(call.arg(first + i * WORDS_PER_POINT + 2));
            }
        }
    }

    private static void positions(Call call) {
        forEachPosition(call, call.reply()::nilArray, position -> GeoText.replyWithPosition(call.reply(), position));
    }

    private static void geohashes(Call call) {
        forEachPosition(call, call.reply()::nil, position -> call.reply().bulk(position.geohash()));
    }

    private static void forEachPosition(Call call, Runnable absent, Consumer<Position> present) {
        SortedSetValue set = call.db().read(call.key(), ValueType.SORTED_SET);
        call.reply().array(call.count() - 2);
        for (Bytes member : call.args(2)) {
            Position position = positionOf(set, member);
            if (position == null) {
                absent.run();
            } else {
                present.accept(position);
            }
        }
    }

    private static void distance(Call call) {
        Options.requireAtMost(call, 5);
        double metersPerUnit = call.count() == 5 ? GeoText.metersPerUnit(call.arg(4)) : 1;
        SortedSetValue set = call.db().read(call.key(), ValueType.SORTED_SET);
        Position one = positionOf(set, call.arg(2));
        Position other = positionOf(set, call.arg(3));
        if (one == null || other == null) {
            call.reply().nil();
        } else {
            GeoText.replyWithDistance(call.reply(), one.metersTo(other) / metersPerUnit);
        }
    }
}
