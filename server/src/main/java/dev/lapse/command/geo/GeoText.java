package dev.lapse.command.geo;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** Positions, units and distances as requests and replies spell them. */
final class GeoText {
    private static final int COORDINATE_DECIMALS = 17;
    private static final int DISTANCE_DECIMALS = 4;

    private GeoText() {}

    /** Reads a longitude and then a latitude. */
    static Position position(Call call, Options words) {
        double longitude = call.decimal(words.value());
        double latitude = call.decimal(words.value());
        if (!Axis.LONGITUDE.contains(longitude) || !Axis.LATITUDE.contains(latitude)) {
            throw new ErrorReply(
                    "ERR invalid longitude,latitude pair " + forError(longitude) + "," + forError(latitude));
        }
        return new Position(longitude, latitude);
    }

    static double metersPerUnit(Bytes unit) {
        return switch (unit.toString().toLowerCase(Locale.ROOT)) {
            case "m" -> 1;
            case "km" -> 1000;
            case "ft" -> 0.3048;
            case "mi" -> 1609.34;
            default -> throw new ErrorReply("ERR unsupported unit provided. please use M, KM, FT, MI");
        };
    }

    static void replyWithDistance(Reply reply, double distance) {
        long scaled = (long) Math.rint(distance * Math.pow(10, DISTANCE_DECIMALS));
        reply.bulk(BigDecimal.valueOf(scaled, DISTANCE_DECIMALS).toPlainString());
    }

    static void replyWithPosition(Reply reply, Position position) {
        reply.array(2).decimal(coordinate(position.longitude())).decimal(coordinate(position.latitude()));
    }

    private static String coordinate(double degrees) {
        return rounded(degrees, COORDINATE_DECIMALS).stripTrailingZeros().toPlainString();
    }

    private static String forError(double degrees) {
        return Double.isFinite(degrees) ? rounded(degrees, 6).toPlainString() : Numbers.formatDouble(degrees);
    }

    private static BigDecimal rounded(double value, int decimals) {
        return new BigDecimal(value).setScale(decimals, RoundingMode.HALF_EVEN);
    }
}
