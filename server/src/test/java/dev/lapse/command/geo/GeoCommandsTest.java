package dev.lapse.command.geo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The scores, hashes and distances here are those that Redis 7.4.1 gives. */
class GeoCommandsTest extends NodeTest {
    @BeforeEach
    void addTowns() {
        client.expect("GEOADD towns 2.3522 48.8566 paris -0.1276 51.5072 london 4.3517 50.8503 brussels", 3);
    }

    @Test
    void positionsHashesAndDistances() {
        client.expect("ZSCORE towns london", "2163557714838307");
        client.expect("GEOPOS towns paris", List.of(List.of("2.35219806432723999", "48.8565995303492997")));
        client.expect("GEOHASH towns paris none", Arrays.asList("u09tvw0f640", null));
        client.expect("GEODIST towns paris london km", "343.6268").expect("GEODIST towns paris none", null);
    }

    @Test
    void aBadPositionAddsNothing() {
        client.expectError("GEOADD towns 1 1 sea 0 86 ice", "ERR invalid longitude,latitude pair 0.000000,86.000000");
        client.expect("ZCARD towns", 3);
    }

    @Test
    void circlesAndBoxes() {
        client.expect(
                "GEOSEARCH towns FROMMEMBER paris BYRADIUS 300 km DESC WITHDIST",
                List.of(List.of("brussels", "264.0499"), List.of("paris", "0.0000")));
        client.expect("GEOSEARCH towns FROMMEMBER paris BYBOX 400 700 km ASC", List.of("paris", "brussels", "london"));
        client.expect("GEORADIUS_RO towns 0 51 inf m COUNT 1", List.of("london"));
        client.expectError("GEORADIUS_RO towns 0 51 1 m STORE out", "ERR syntax");
        client.expectError("GEORADIUSBYMEMBER towns none 1 m", "ERR could not decode");
    }

    @Test
    void searchesCrossTheAntimeridian() {
        client.run("GEOADD sea 179.99 0 west 180 0 line -179.98 0 east");
        client.expect(
                "GEOSEARCH sea FROMLONLAT -179.98 0.001 BYRADIUS 5 km COUNT 9 DESC", List.of("west", "line", "east"));
    }

    @Test
    void writesTravelAsTheirResults() {
        assertThat(effectsOf("GEOADD g NX 2.3522 48.8566 paris", "GEOADD g 2.3522 48.8566 paris"))
                .containsExactly("ZADD g NX 3663832779122514 paris");
        assertThat(effectsOf("GEORADIUSBYMEMBER towns london 1 km STOREDIST g"))
                .containsExactly("MULTI", "DEL g", "ZADD g 0 london", "EXEC");
        assertThat(effectsOf("GEOSEARCHSTORE g towns FROMLONLAT 0 0 BYRADIUS 1 m", "GEORADIUS towns 0 0 1 m STORE g"))
                .containsExactly("DEL g");
    }

    @Test
    void destinationsAreKeys() {
        client.expect("COMMAND GETKEYS GEORADIUS towns 0 0 1 m STORE a STOREDIST b", List.of("towns", "a", "b"));
    }
}
