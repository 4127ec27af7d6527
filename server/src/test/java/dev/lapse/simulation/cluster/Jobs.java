package dev.lapse.simulation.cluster;

import dev.lapse.simulation.Promise;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A list that its caller pushes rising numbers onto, and a worker pops with no timeout. */
final class Jobs extends Subject {
    private final Caller worker;

    /** Acknowledged, and not yet taken. */
    private final TreeSet<Long> owed = new TreeSet<>();

    private long lastPushed;
    private long lastTaken;

    /** Each may have taken one job with it. */
    private int lostPops;

    Jobs(Fleet fleet, String key) {
        super(fleet, key);
        worker = new Caller(fleet);
    }

    @Override
    void act() {
        if (fleet.dice.nextBoolean()) {
            push();
        }
        pop();
    }

    /** One more job, behind which no other can hide. */
    @Override
    void read() {
        if (owed.size() <= lostPops) {
            push();
        }
        pop();
    }

    @Override
    boolean isAtRest() {
        return lastTaken > 0 && owed.isEmpty();
    }

    @Override
    void listen() {
        caller.listen();
        worker.listen();
    }

    private void push() {
        long job = ++lastPushed;
        caller.send(
                "RPUSH " + key + " " + job,
                length -> {
                    if (job > lastTaken) {
                        owed.add(job);
                    }
                },
                () -> {});
    }

    private void pop() {
        if (worker.isIdle()) {
            worker.send("BLPOP " + key + " 0", reply -> take((List<?>) reply), () -> lostPops++);
        }
    }

    private void take(List<?> keyAndJob) {
        long job = Long.parseLong((String) keyAndJob.get(1));
        Set<Long> skipped = owed.headSet(job);
        Promise.ONE_ORDER.require(job > lastTaken, () -> key + " gives job " + job + " after " + lastTaken);
        Promise.ONE_ORDER.require(skipped.size() <= lostPops, () -> key + " has lost the jobs " + skipped);
        owed.headSet(job, true).clear();
        lastTaken = job;
        lostPops = 0;
    }
}
