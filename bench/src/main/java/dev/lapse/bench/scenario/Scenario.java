package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.rig.Rig;
import java.io.IOException;
import java.util.List;

/** A kind of measurement. It is set up once on each contender, and their rounds then alternate. */
public interface Scenario {
    /** Measures once, and throws unless the work really happened. */
    interface Round {
        List<Metric.Reading> run() throws IOException;
    }

    Round prepare(Rig rig) throws IOException;

    default Round preparePeer(Rig rig) throws IOException {
        return prepare(rig);
    }

    default Peer peer() {
        return Peer.GIVEN;
    }

    /** The programs without which the row is skipped. */
    default List<String> tools() {
        return List.of();
    }

    /** False for a slow row whose figures hardly differ from one round to the next. */
    default boolean needsRepeats() {
        return true;
    }

    /** Learns what every contender's work depends on, before any is prepared. It is given the first peer. */
    default void calibrate(Rig peer) throws IOException {}

    /** Whether the first rounds are thrown away. That does nothing for a scenario whose rounds start their own servers. */
    default boolean warmsUp() {
        return true;
    }

    /** One round can be over in half a second, long before a JVM's compiler is. */
    default int warmUpSeconds() {
        return 4;
    }
}
