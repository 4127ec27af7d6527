package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Wire;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One experiment under way in one column. Every change to a server goes through a method that first notes how to undo it,
 * so the servers can be put back wherever the experiment stops.
 */
final class Trial {
    /** Covers the rounding of clocks to milliseconds when the lab waits for a deadline to pass. */
    private static final long GRACE_MILLIS = 20;

    final Wire primary;
    final Wire replica;
    final Replication replication;
    final Pace pace;
    private final Undo undo;
    private final Map<String, Object> figures = new LinkedHashMap<>();
    private Timeline timeline = Timeline.NONE;

    Trial(Wire primary, Wire replica, Replication replication, Pace pace, Undo undo) {
        this.primary = primary;
        this.replica = replica;
        this.replication = replication;
        this.pace = pace;
        this.undo = undo;
    }

    Outcome run(Experiment.Procedure procedure) {
        settle();
        String finding = procedure.run(this);
        return new Outcome(Outcome.Status.RAN, finding, figures, timeline);
    }

    long record(String label, long figure) {
        figures.put(label, figure);
        return figure;
    }

    String record(String label, String figure) {
        figures.put(label, figure);
        return figure;
    }

    Timeline startTimeline(String origin, String... series) {
        timeline = new Timeline(origin, List.of(series), new ArrayList<>());
        return timeline;
    }

    void settle() {
        replication.settle();
    }

    /** Names keys that are about to be written to the node. */
    Keys keys(Wire node, String group, int count) {
        Keys keys = new Keys(group, 0, count);
        undo.note(node, "remove the keys lapse-lab:" + group + ":*", wire -> keys.each(wire, "DEL"));
        return keys;
    }

    /** Stops the sweeper, writes keys, and returns once they are dead on both nodes. */
    Keys leaveGhosts(int count, String value, long ttlMillis) {
        stopSweeper();
        Keys keys = keys(primary, "job", count);
        keys.each(primary, "SET", value, "PX", ttlMillis);
        settle();
        pace.sleep(ttlMillis + GRACE_MILLIS);
        // A follower in a quorum learns from the log that the deadline has passed.
        settle();
        return keys;
    }

    /**
     * Writes keys and picks a moment far enough ahead to give them all their deadlines first, judging by how long the
     * writing took. Returns that moment on the lab's clock, once the replica knows the deadlines.
     */
    long expireSoon(Keys keys, long spacingMillis) {
        long start = Pace.nowMillis();
        keys.each(primary, "SET", "owner");
        settle();
        long leadMillis = 1000 + 2 * (Pace.nowMillis() - start);
        long deadline = Pace.nowMillis() + leadMillis;
        long unixMillis = primary.timeMicros() / 1000 + leadMillis;
        keys.each(primary, n -> List.of("PEXPIREAT", keys.name(n), unixMillis + n * spacingMillis));
        settle();
        if (Pace.nowMillis() >= deadline) {
            throw new LabException("the machine is too busy: the keys were due before they were all in place");
        }
        return deadline;
    }

    private void stopSweeper() {
        // Turning on what is on already finds out whether DEBUG is allowed, and changes nothing.
        if (primary.attempt("DEBUG", "SET-ACTIVE-EXPIRE", 1).isEmpty()) {
            throw new LabException.NotPossible("the primary denies DEBUG, which is needed to stop its sweeper.");
        }
        undo.command(primary, "DEBUG", "SET-ACTIVE-EXPIRE", 1);
        primary.call("DEBUG", "SET-ACTIVE-EXPIRE", 0);
    }

    void configure(Wire node, String setting, String value) {
        undo.configure(node, setting, value);
    }
}
