package dev.lapse.command.geo;

/** A coordinate's range, symmetric about zero, which a grid of some level cuts into 2<sup>level</sup> equal cells. */
enum Axis {
    LONGITUDE(180),
    /** What the Web Mercator projection covers, and so what Redis indexes. */
    LATITUDE(85.05112878),
    /** What a standard geohash covers. */
    FULL_LATITUDE(90);

    private final double limitDegrees;

    Axis(double limitDegrees) {
        this.limitDegrees = limitDegrees;
    }

    boolean contains(double degrees) {
        return Math.abs(degrees) <= limitDegrees;
    }

    double clamp(double degrees) {
        return Math.max(-limitDegrees, Math.min(limitDegrees, degrees));
    }

    /** The cell that holds the coordinate. The upper limit itself falls in an extra cell, just beyond the grid. */
    long cellOf(double degrees, int level) {
        return (long) Math.floor((degrees + limitDegrees) / (2 * limitDegrees) * (1L << level));
    }

    double middleOf(long cell, int level) {
        return clamp((startOf(cell, level) + startOf(cell + 1, level)) / 2);
    }

    private double startOf(long cell, int level) {
        return (double) cell / (1L << level) * (2 * limitDegrees) - limitDegrees;
    }
}
