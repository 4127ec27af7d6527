package dev.lapse.command.geo;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.command.geo.Area.Hit;
import dev.lapse.command.zset.Scored;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a search does with the members that it finds: their order and number, and the reply or the destination. */
final class Output {
    private static final Comparator<Hit> NEAREST_FIRST = Comparator.comparingDouble(Hit::distance);

    private final Call call;
    private @Nullable Comparator<Hit> order;
    private long count = Long.MAX_VALUE;
    private boolean counted;
    private boolean any;
    private boolean withDistance;
    private boolean withScore;
    private boolean withPosition;
    private @Nullable Bytes destination;
    private boolean storesDistance;

    Output(Call call) {
        this.call = call;
    }

    void storeIn(Bytes key, boolean distances) {
        destination = key;
        storesDistance = distances;
    }

    /** Takes an option that every search has. Any other is a syntax error. */
    void takeOption(Options words) {
        if (words.take("COUNT")) {
            count = call.integer(words.value());
            counted = true;
            if (count <= 0) {
                throw new ErrorReply("ERR COUNT must be > 0");
            }
            return;
        }
        switch (call.arg(words.value()).toString().toUpperCase(Locale.ROOT)) {
            case "ASC" -> order = NEAREST_FIRST;
            case "DESC" -> order = NEAREST_FIRST.reversed();
            case "ANY" -> any = true;
            case "WITHDIST" -> withDistance = true;
            case "WITHHASH" -> withScore = true;
            case "WITHCOORD" -> withPosition = true;
            default -> throw ErrorReply.syntax();
        }
    }

    void refuseDetailsWhenStoring(String storingForm) {
        if (destination != null && details() > 0) {
            throw new ErrorReply(
                    "ERR " + storingForm + " is not compatible with WITHDIST, WITHHASH and WITHCOORD options");
        }
    }

    void deliver(Area area, String storeEvent) {
        if (any && !counted) {
            throw new ErrorReply("ERR the ANY argument requires COUNT argument");
        }
        List<Hit> found = area.find(any ? count : Long.MAX_VALUE);
        if (order != null || (counted && !any)) {
            found.sort(Objects.requireNonNullElse(order, NEAREST_FIRST));
        }
        List<Hit> hits = found.subList(0, (int) Math.min(count, found.size()));
        if (destination == null) {
            call.reply().array(hits.size());
            hits.forEach(this::reply);
        } else {
            store(destination, hits, storeEvent);
        }
    }

    private void reply(Hit hit) {
        Reply reply = call.reply();
        if (details() > 0) {
            reply.array(1 + details());
        }
        reply.bulk(hit.member());
        if (withDistance) {
            GeoText.replyWithDistance(reply, hit.distance());
        }
        if (withScore) {
            reply.integer((long) hit.score());
        }
        if (withPosition) {
            GeoText.replyWithPosition(reply, hit.position());
        }
    }

    /** The result travels, not the search: another server may round a distance or break a tie differently. */
    private void store(Bytes key, List<Hit> hits, String event) {
        List<Scored> members = hits.stream()
                .map(hit -> new Scored(hit.member(), storesDistance ? hit.distance() : hit.score()))
                .toList();
        Scored.storeAndSendResult(call, key, members, event);
    }

    private int details() {
        return (withDistance ? 1 : 0) + (withScore ? 1 : 0) + (withPosition ? 1 : 0);
    }
}
