package dev.lapse.command.geo;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.zset.SortedSetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Where a search looks: a centre and a shape, each filled in as its arguments are read. */
final class Area {
    /** A member within the area. The distance is from the centre, in the shape's unit. */
    record Hit(Bytes member, double score, Position position, double distance) {}

    /** How many members are looked at between checks for having enough. */
    private static final int BATCH_MEMBERS = 128;

    private final Call call;
    private final Options words;
    private final @Nullable SortedSetValue set;
    private @Nullable Position centre;
    private @Nullable Shape shape;
    private double metersPerUnit;
    private boolean fromMember;
    private boolean fromPosition;

    /** Takes the key from the words. */
    Area(Call call, Options words) {
        this.call = call;
        this.words = words;
        this.set = call.db().read(next(), ValueType.SORTED_SET);
    }

    boolean hasMembers() {
        return set != null;
    }

    /** Takes the next option of {@code GEOSEARCH} if it gives the centre or the shape. */
    boolean takeOption() {
        if (shape instanceof Shape.Polygon) {
            return takePolygon();
        }
        if (!fromPosition && words.take("FROMMEMBER", 1)) {
            readCentralMember();
        } else if (!fromMember && words.take("FROMLONLAT", 2)) {
            readCentre();
        } else if (!(shape instanceof Shape.Box) && words.take("BYRADIUS", 2)) {
            readCircle();
        } else if (!(shape instanceof Shape.Circle) && words.take("BYBOX", 3)) {
            readBox();
        } else {
            return shape == null && !fromMember && !fromPosition && takePolygon();
        }
        return true;
    }

    /** A polygon is its own centre, and its distances are in meters. */
    private boolean takePolygon() {
        if (!words.take("BYPOLYGON", 2)) {
            return false;
        }
        long count =
                call.integer(words.value(), Integer.MIN_VALUE, Integer.MAX_VALUE, "ERR invalid number of vertices");
        if (count < 3 || 2 * count > call.count() - words.position()) {
            throw new ErrorReply("ERR GEOSEARCH BYPOLYGON must have at least 3 vertices");
        }
        List<Position> vertices = new ArrayList<>();
        while (vertices.size() < count) {
            vertices.add(GeoText.position(call, words));
        }
        Shape.Polygon polygon = new Shape.Polygon(vertices);
        shape = polygon;
        centre = polygon.centre();
        metersPerUnit = 1;
        return true;
    }

    void requireComplete() {
        if (!fromMember && !fromPosition && !(shape instanceof Shape.Polygon)) {
            throw new ErrorReply("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for " + call.arg(0));
        }
        if (shape == null) {
            throw new ErrorReply("ERR exactly one of BYRADIUS and BYBOX can be specified for " + call.arg(0));
        }
    }

    void readCentre() {
        centre = GeoText.position(call, words);
        fromPosition = true;
    }

    void readCentralMember() {
        centre = GeoCommands.positionOf(set, next());
        fromMember = true;
        if (set != null && centre == null) {
            throw new ErrorReply("ERR could not decode requested zset member");
        }
    }

    void readCircle() {
        double radius = call.decimal(words.value(), "ERR need numeric radius");
        if (radius < 0) {
            throw new ErrorReply("ERR radius cannot be negative");
        }
        metersPerUnit = GeoText.metersPerUnit(next());
        shape = new Shape.Circle(radius * metersPerUnit);
    }

    private void readBox() {
        double width = call.decimal(words.value(), "ERR need numeric width");
        double height = call.decimal(words.value(), "ERR need numeric height");
        if (width < 0 || height < 0) {
            throw new ErrorReply("ERR height or width cannot be negative");
        }
        metersPerUnit = GeoText.metersPerUnit(next());
        shape = new Shape.Box(width * metersPerUnit / 2, height * metersPerUnit / 2);
    }

    /** The first {@code limit} members that are found in the area. */
    List<Hit> find(long limit) {
        List<Hit> hits = new ArrayList<>();
        Position centre = this.centre;
        Shape shape = this.shape;
        if (set == null || centre == null || shape == null) {
            return hits;
        }
        ObjDoubleConsumer<Bytes> collector = (member, score) -> {
            Position position = Position.ofScore(score);
            if (hits.size() < limit && shape.contains(centre, position)) {
                hits.add(new Hit(member, score, position, centre.metersTo(position) / metersPerUnit));
            }
        };
        for (Cover.Scores range : new Cover(centre, shape).ranges()) {
            int from = set.countBelow((double) range.from(), false);
            int to = set.countBelow((double) range.to(), false);
            for (; from < to && hits.size() < limit; from += BATCH_MEMBERS) {
                call.claimWork(set, hits.size());
                set.forEach(from, Math.min(to, from + BATCH_MEMBERS), false, collector);
            }
        }
        return hits;
    }

    private Bytes next() {
        return call.arg(words.value());
    }
}
