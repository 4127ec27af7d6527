package dev.lapse.command.geo;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The ranges of scores that hold every point of a shape: the grid cell of its centre, and those of the eight around it
 * that its bounding box touches.
 *
 * <p>The size of the cells and the order in which they come decide the order of an unsorted reply, and which points
 * {@code ANY} picks. Both follow Redis.
 */
final class Cover {
    /** From {@code from} up to but without {@code to}. */
    record Scores(long from, long to) {}

    private static final double HALF_EQUATOR_METERS = 20037726.37;

    /** Steps east and north. */
    private static final int[][] NEIGHBOURS = {
        {0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}
    };

    private final Extent columns;
    private final Extent rows;
    private final int level;

    Cover(Position centre, Shape shape) {
        Bounds bounds = shape.bounds(centre);
        columns = new Extent(Axis.LONGITUDE, bounds.west(), centre.longitude(), bounds.east());
        rows = new Extent(Axis.LATITUDE, bounds.south(), Axis.LATITUDE.clamp(centre.latitude()), bounds.north());
        int fitting = levelFor(shape.reachMeters(), centre.latitude());
        while (fitting > 1 && !(columns.staysAmongNeighbours(fitting) && rows.staysAmongNeighbours(fitting))) {
            fitting--;
        }
        level = fitting;
    }

    Set<Scores> ranges() {
        Set<Scores> ranges = new LinkedHashSet<>();
        long side = 1L << level;
        for (int[] step : NEIGHBOURS) {
            long column = columns.middleCell(level) + step[0];
            long row = rows.middleCell(level) + step[1];
            if (columns.touches(column, level) && rows.touches(row, level)) {
                addColumn(ranges, Math.floorMod(column, side), row);
            }
        }
        return ranges;
    }

    /** A point on the upper limit of an axis has its score in the extra cell beyond the last. */
    private void addColumn(Set<Scores> ranges, long column, long row) {
        long last = (1L << level) - 1;
        for (long shown = row; shown <= (row == last ? row + 1 : row); shown++) {
            ranges.add(scoresOf(column, shown));
            if (column == last || column == 0) {
                ranges.add(scoresOf(last + 1, shown));
            }
        }
    }

    private Scores scoresOf(long column, long row) {
        int finerBits = 2 * (Position.FINEST_LEVEL - level);
        long cell = Position.interleave(column, row);
        return new Scores(cell << finerBits, (cell + 1) << finerBits);
    }

    /** Cells two to four times as wide as the reach, and wider towards the poles, where they narrow. */
    private static int levelFor(double reachMeters, double latitude) {
        int halvings = Math.getExponent(Math.nextDown(HALF_EQUATOR_METERS / reachMeters));
        int polarLevels = Math.abs(latitude) > 80 ? 2 : Math.abs(latitude) > 66 ? 1 : 0;
        return Math.max(1, Math.min(Position.FINEST_LEVEL, halvings - polarLevels));
    }

    /** The bounding box along one axis, in degrees. Longitudes run on past the antimeridian. */
    private record Extent(Axis axis, double low, double middle, double high) {
        long middleCell(int level) {
            return Math.min(axis.cellOf(middle, level), (1L << level) - 1);
        }

        boolean touches(long cell, int level) {
            return cell == middleCell(level) || (axis.cellOf(low, level) <= cell && cell <= axis.cellOf(high, level));
        }

        boolean staysAmongNeighbours(int level) {
            return axis.cellOf(low, level) > middleCell(level) - 2 && axis.cellOf(high, level) < middleCell(level) + 2;
        }
    }
}
