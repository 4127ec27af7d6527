package dev.lapse.command.geo;

import java.util.List;

/** The area that a search covers around its centre. */
sealed interface Shape {
    Bounds bounds(Position centre);

    /** The distance to the furthest corner. */
    double reachMeters();

    boolean contains(Position centre, Position point);

    record Circle(double reachMeters) implements Shape {
        @Override
        public Bounds bounds(Position centre) {
            return Bounds.around(centre, reachMeters, reachMeters);
        }

        @Override
        public boolean contains(Position centre, Position point) {
            return centre.metersTo(point) <= reachMeters;
        }
    }

    /** Its width is measured at the latitude of the point in question. */
    record Box(double halfWidthMeters, double halfHeightMeters) implements Shape {
        @Override
        public Bounds bounds(Position centre) {
            return Bounds.around(centre, halfWidthMeters, halfHeightMeters);
        }

        @Override
        public double reachMeters() {
            return Math.hypot(halfWidthMeters, halfHeightMeters);
        }

        @Override
        public boolean contains(Position centre, Position point) {
            return point.metersToLatitude(centre.latitude()) <= halfHeightMeters
                    && point.metersTo(new Position(centre.longitude(), point.latitude())) <= halfWidthMeters;
        }
    }

    /** Its edges are straight on a map of longitudes and latitudes, so none crosses the antimeridian. */
    record Polygon(List<Position> vertices) implements Shape {
        /** Where distances are measured from: the direction of the sum of the vertices, as vectors from the Earth's core. */
        Position centre() {
            double x = 0;
            double y = 0;
            double z = 0;
            for (Position vertex : vertices) {
                double latitude = Math.toRadians(vertex.latitude());
                double longitude = Math.toRadians(vertex.longitude());
                x += Math.cos(latitude) * Math.cos(longitude);
                y += Math.cos(latitude) * Math.sin(longitude);
                z += Math.sin(latitude);
            }
            return new Position(Math.toDegrees(Math.atan2(y, x)), Math.toDegrees(Math.atan2(z, Math.hypot(x, y))));
        }

        @Override
        public Bounds bounds(Position centre) {
            return Bounds.of(vertices);
        }

        @Override
        public double reachMeters() {
            return Bounds.of(vertices).corners().stream()
                    .mapToDouble(centre()::metersTo)
                    .max()
                    .orElseThrow();
        }

        /** By the even-odd rule: the edges that a line due east from the point crosses. */
        @Override
        public boolean contains(Position centre, Position point) {
            int crossings = 0;
            Position from = vertices.get(vertices.size() - 1);
            for (Position to : vertices) {
                crossings += passesEastOf(point, from, to) ? 1 : 0;
                from = to;
            }
            return crossings % 2 == 1;
        }

        private static boolean passesEastOf(Position point, Position from, Position to) {
            if ((from.latitude() > point.latitude()) == (to.latitude() > point.latitude())) {
                return false;
            }
            double along = (point.latitude() - from.latitude()) / (to.latitude() - from.latitude());
            return from.longitude() + along * (to.longitude() - from.longitude()) > point.longitude();
        }
    }
}
