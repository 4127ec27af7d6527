package dev.lapse.command.geo;

import java.util.DoubleSummaryStatistics;
import java.util.List;

/** A box in degrees that holds a shape. Its longitudes may run on past the antimeridian. */
record Bounds(double west, double south, double east, double north) {
    /** Allows for rounding, and for the gap between a point and the edge of its cell. */
    private static final double MARGIN_DEGREES = 1e-9;

    static Bounds around(Position centre, double halfWidthMeters, double halfHeightMeters) {
        double halfHeight = Math.toDegrees(halfHeightMeters / Position.EARTH_RADIUS_METERS) + MARGIN_DEGREES;
        double south = Axis.LATITUDE.clamp(centre.latitude() - halfHeight);
        double north = Axis.LATITUDE.clamp(centre.latitude() + halfHeight);
        double halfWidth = halfWidthDegrees(halfWidthMeters, Math.max(-south, north)) + MARGIN_DEGREES;
        return new Bounds(centre.longitude() - halfWidth, south, centre.longitude() + halfWidth, north);
    }

    static Bounds of(List<Position> points) {
        DoubleSummaryStatistics across =
                points.stream().mapToDouble(Position::longitude).summaryStatistics();
        DoubleSummaryStatistics up =
                points.stream().mapToDouble(Position::latitude).summaryStatistics();
        return new Bounds(across.getMin(), up.getMin(), across.getMax(), up.getMax());
    }

    List<Position> corners() {
        return List.of(
                new Position(west, south),
                new Position(west, north),
                new Position(east, south),
                new Position(east, north));
    }

    /** A shape spans the most longitude where it is nearest to a pole. This is the haversine formula, solved for it. */
    private static double halfWidthDegrees(double halfWidthMeters, double highestLatitude) {
        double halfAngle = Math.min(Math.PI, halfWidthMeters / Position.EARTH_RADIUS_METERS) / 2;
        double sine = Math.sin(halfAngle) / Math.cos(Math.toRadians(highestLatitude));
        return Math.toDegrees(2 * Math.asin(Math.min(1, sine)));
    }
}
