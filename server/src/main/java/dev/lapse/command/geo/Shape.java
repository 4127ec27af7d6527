package dev.lapse.command.geo;

/** The area that a search covers around its centre. */
sealed interface Shape {
    double halfWidthMeters();

    double halfHeightMeters();

    /** The distance to the furthest corner. */
    double reachMeters();

    boolean contains(Position centre, Position point);

    record Circle(double reachMeters) implements Shape {
        @Override
        public double halfWidthMeters() {
            return reachMeters;
        }

        @Override
        public double halfHeightMeters() {
            return reachMeters;
        }

        @Override
        public boolean contains(Position centre, Position point) {
            return centre.metersTo(point) <= reachMeters;
        }
    }

    /** Its width is measured at the latitude of the point in question. */
    record Box(double halfWidthMeters, double halfHeightMeters) implements Shape {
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
}
