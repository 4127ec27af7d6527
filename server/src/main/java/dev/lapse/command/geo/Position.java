package dev.lapse.command.geo;

/**
 * A place on the Earth, in degrees.
 *
 * <p>Its score is Redis's: the bits of its column and row in a grid of {@link #FINEST_LEVEL}, interleaved. Every cell
 * of every coarser grid is therefore one range of scores.
 */
record Position(double longitude, double latitude) {
    static final int FINEST_LEVEL = 26;

    /** The sphere that Redis measures on. */
    static final double EARTH_RADIUS_METERS = 6372797.560856;

    private static final String GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz";
    private static final int DIGIT_BITS = 5;
    private static final long EVEN_BITS = 0x5555555555555555L;

    /** The middle of the cell that a score stands for. */
    static Position ofScore(double score) {
        long bits = Math.max(0, (long) score);
        return new Position(
                Axis.LONGITUDE.middleOf(gather(bits >>> 1), FINEST_LEVEL),
                Axis.LATITUDE.middleOf(gather(bits), FINEST_LEVEL));
    }

    static long interleave(long column, long row) {
        return spread(column) << 1 | spread(row);
    }

    long score() {
        return bits(Axis.LATITUDE);
    }

    /** The standard geohash. Redis pads the ten digits that a score has bits for with a zero. */
    String geohash() {
        long bits = bits(Axis.FULL_LATITUDE);
        StringBuilder text = new StringBuilder();
        for (int shift = 2 * FINEST_LEVEL - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
            text.append(GEOHASH_DIGITS.charAt((int) (bits >>> shift) & 31));
        }
        return text.append('0').toString();
    }

    /** Along a great circle, by the haversine formula. */
    double metersTo(Position other) {
        double across = Math.sin((Math.toRadians(other.longitude) - Math.toRadians(longitude)) / 2);
        if (across == 0) {
            return metersToLatitude(other.latitude);
        }
        double here = Math.toRadians(latitude);
        double there = Math.toRadians(other.latitude);
        double up = Math.sin((there - here) / 2);
        double haversine = up * up + Math.cos(here) * Math.cos(there) * across * across;
        return 2 * EARTH_RADIUS_METERS * Math.asin(Math.sqrt(Math.min(1, haversine)));
    }

    double metersToLatitude(double otherLatitude) {
        return EARTH_RADIUS_METERS * Math.abs(Math.toRadians(otherLatitude) - Math.toRadians(latitude));
    }

    private long bits(Axis rows) {
        return interleave(Axis.LONGITUDE.cellOf(longitude, FINEST_LEVEL), rows.cellOf(latitude, FINEST_LEVEL));
    }

    /** Moves bit n to bit 2n. */
    private static long spread(long value) {
        long bits = (value | value << 16) & 0x0000ffff0000ffffL;
        bits = (bits | bits << 8) & 0x00ff00ff00ff00ffL;
        bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0fL;
        bits = (bits | bits << 2) & 0x3333333333333333L;
        return (bits | bits << 1) & EVEN_BITS;
    }

    /** Moves bit 2n to bit n. */
    private static long gather(long value) {
        long bits = value & EVEN_BITS;
        bits = (bits | bits >>> 1) & 0x3333333333333333L;
        bits = (bits | bits >>> 2) & 0x0f0f0f0f0f0f0f0fL;
        bits = (bits | bits >>> 4) & 0x00ff00ff00ff00ffL;
        bits = (bits | bits >>> 8) & 0x0000ffff0000ffffL;
        return (bits | bits >>> 16) & 0xffffffffL;
    }
}
