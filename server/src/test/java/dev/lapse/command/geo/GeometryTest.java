package dev.lapse.command.geo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.junit.jupiter.api.Test;

class GeometryTest {
    @Test
    void aScoreNamesACellOfUnderAMeter() {
        Random random = new Random(1);
        for (int i = 0; i < 10_000; i++) {
            Position point = new Position(random.nextDouble(-180, 180), random.nextDouble(-85, 85));
            Position middle = Position.ofScore((double) point.score());
            assertThat(point.metersTo(middle)).isLessThan(0.5);
            assertThat(middle.score()).isEqualTo(point.score());
        }
    }

    @Test
    void antipodesAreHalfACircleApart() {
        assertThat(new Position(-170, 33).metersTo(new Position(10, -33)))
                .isCloseTo(Math.PI * Position.EARTH_RADIUS_METERS, within(1.0));
    }

    @Test
    void aCoverHoldsEveryPointOfItsShapeOnce() {
        Random random = new Random(2);
        int inside = 0;
        for (int i = 0; i < 4000; i++) {
            double degrees = Math.pow(10, random.nextDouble(-6, 2.5));
            double meters = degrees * 111_000;
            Position anchor = new Position(coordinate(random, 180), coordinate(random, 85.05112878));
            Position centre = near(anchor, degrees, random);
            Shape shape = i % 2 == 0 ? new Shape.Circle(meters) : new Shape.Box(meters, meters * random.nextDouble(2));
            var ranges = new Cover(centre, shape).ranges();
            for (int j = 0; j < 40; j++) {
                long score = (j == 0 ? anchor : near(centre, degrees, random)).score();
                if (shape.contains(centre, Position.ofScore((double) score))) {
                    inside++;
                    assertThat(ranges.stream().filter(range -> range.from() <= score && score < range.to()))
                            .as("%s around %s, score %d", shape, centre, score)
                            .hasSize(1);
                }
            }
        }
        assertThat(inside).isGreaterThan(40_000);
    }

    /** The limits of the map come up often. */
    private static double coordinate(Random random, double limit) {
        return random.nextInt(3) > 0 ? random.nextDouble(-limit, limit) : random.nextBoolean() ? limit : -limit;
    }

    private static Position near(Position centre, double degrees, Random random) {
        double wide = degrees / Math.cos(Math.toRadians(centre.latitude()));
        return new Position(
                Math.IEEEremainder(centre.longitude() + random.nextDouble(-wide, wide), 360),
                Axis.LATITUDE.clamp(centre.latitude() + random.nextDouble(-degrees, degrees)));
    }
}
