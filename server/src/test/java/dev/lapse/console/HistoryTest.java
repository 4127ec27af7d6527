package dev.lapse.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.table.Obstacle;
import dev.lapse.testing.NodeTest;
import java.util.List;
import org.json.JSONObject;
import org.junit.jupiter.api.Test;

class HistoryTest extends NodeTest {
    private final Desk desk = new Desk(node);

    @Test
    void aFirstRequestGetsThePastOfItsDatabaseOrPrefix() {
        client.run("CONFIG SET counted-prefixes job:", "DEBUG SET-ACTIVE-EXPIRE 0");
        client.run("SET job:1 a PX 1500", "SET job:2 b PX 2500", "SET other c");
        world.advance(3000);
        assertThat(column("", "live")).containsExactly(3, 2, 1);
        assertThat(column("prefix=job:", "live")).containsExactly(2, 1, 0);
        assertThat(column("prefix=job:", "ghosts")).containsExactly(0, 1, 2);
        assertThat(column("db=1", "live")).containsExactly(0, 0, 0);
        assertThat(column("after=2000", "uptimeMillis")).containsExactly(3000);
    }

    @Test
    void aPrefixHasAGapBeforeItWasCounted() {
        client.run("SET job:1 a");
        world.advance(1000);
        client.run("CONFIG SET counted-prefixes job:");
        world.advance(1000);
        assertThat(column("prefix=job:", "live")).containsExactly(null, 1);
    }

    @Test
    void loadingIsAGap() {
        client.run("SET job:1 a");
        node.engine().obstacles().set(Obstacle.LOADING, "LOADING for now");
        world.advance(2000);
        node.engine().obstacles().set(Obstacle.LOADING, null);
        world.advance(1000);
        assertThat(column("", "live")).containsExactly(null, null, 1);
        assertThat(column("db=1", "ghostBytes")).containsExactly(null, null, 0);
    }

    @Test
    void rateAndLagAreOfEachSecondAloneAlsoAcrossAReset() {
        client.run("SET a v PX 100", "SET b v PX 100", "SET c v PX 2500");
        world.jump(200);
        world.advance(1800);
        client.run("CONFIG RESETSTAT");
        world.advance(1000);
        assertThat(history(""))
                .extracting(sample -> sample.getDouble("expiredPerSecond"))
                .containsExactly(2.0, 0.0, 1.0);
        assertThat(column("", "p99LagMillis")).containsExactly(100, null, 1);
    }

    @Test
    void forgetsWhatIsOlderThanAQuarterOfAnHour() {
        world.advance(1000);
        world.jump(899_000);
        world.advance(2000);
        assertThat(column("", "uptimeMillis")).containsExactly(900_000, 901_000, 902_000);
    }

    private List<Object> column(String query, String field) {
        return history(query).stream().map(sample -> sample.opt(field)).toList();
    }

    private List<JSONObject> history(String query) {
        return Desk.objects(desk.get("/api/state?" + query).json(), "history");
    }
}
