package dev.lapse.command.geo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.awt.geom.Path2D;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PolygonTest extends NodeTest {
    @Test
    void aConcavePolygonLeavesOutWhatLiesInItsNotch() {
        client.run("GEOADD g 1 3 left 3 3 notch 5 3 right 3 0.5 base 7 1 outside");
        String polygon = " BYPOLYGON 5 0 0 6 0 6 5 3 1 0 5";
        assertThat((List<?>) client.call("GEOSEARCH g" + polygon))
                .map(Object::toString)
                .containsExactlyInAnyOrder("left", "right", "base");
        assertThat(effectsOf("GEOSEARCHSTORE near g" + polygon + " COUNT 1"))
                .singleElement()
                .asString()
                .matches("ZADD near \\d+ base");
        client.expectError("GEOSEARCH g BYPOLYGON 2 0 0 1 1", "ERR GEOSEARCH BYPOLYGON must")
                .expectError("GEOSEARCH g BYPOLYGON 2000000000 0 0 1 1", "ERR GEOSEARCH BYPOLYGON must")
                .expectError("GEOSEARCH g FROMMEMBER left" + polygon, "ERR syntax")
                .expectError("GEOSEARCH g" + polygon + " BYRADIUS 1 m", "ERR syntax");
    }

    @Test
    void trianglesOfAnySizeFindWhatJavasGeometryFinds() {
        Random random = new Random(1);
        Map<String, Position> places = new HashMap<>();
        for (int i = 0; i < 2000; i++) {
            Position place = near(new Position(0, 0), 360, random);
            client.run("GEOADD g " + place.longitude() + " " + place.latitude() + " " + i);
            places.put(String.valueOf(i), Position.ofScore((double) place.score()));
        }
        for (int round = 0; round < 300; round++) {
            Position middle = places.get(String.valueOf(round));
            double span = 360 / Math.pow(2, random.nextInt(8));
            List<Position> corners =
                    Stream.generate(() -> near(middle, span, random)).limit(3).toList();
            Path2D triangle = new Path2D.Double();
            triangle.moveTo(corners.get(2).longitude(), corners.get(2).latitude());
            corners.forEach(corner -> triangle.lineTo(corner.longitude(), corner.latitude()));
            String line = corners.stream()
                    .map(corner -> " " + corner.longitude() + " " + corner.latitude())
                    .collect(Collectors.joining("", "GEOSEARCH g BYPOLYGON 3", ""));

            assertThat((List<?>) client.call(line))
                    .as(line)
                    .map(Object::toString)
                    .containsExactlyInAnyOrderElementsOf(places.keySet().stream()
                            .filter(name -> triangle.contains(
                                    places.get(name).longitude(),
                                    places.get(name).latitude()))
                            .toList());
        }
    }

    private static Position near(Position middle, double span, Random random) {
        return new Position(
                Axis.LONGITUDE.clamp(middle.longitude() + random.nextDouble(-span, span) / 2),
                Axis.LATITUDE.clamp(middle.latitude() + random.nextDouble(-span, span) / 4));
    }
}
