package dev.lapse.simulation.cluster;

import dev.lapse.simulation.Promise;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** A key or a hash field with a deadline. It is taken and renewed, and is freed only by expiring. */
final class Lock extends Subject {
    private static final int MAX_MILLIS = 8000;

    /** A move may miss a difference between clocks of a quick question's way, or of 500 ppm of the time left. */
    private static final int MILLIS_PER_MOVE = 11 + MAX_MILLIS / 2000;

    private final Census census;
    private final boolean isField;
    private final int millis;
    private final Set<String> granted = new TreeSet<>();
    private final Set<String> perhapsGranted = new TreeSet<>();
    private int tokens;
    private long heldUntil;
    private boolean free = true;

    Lock(Fleet fleet, Census census, String key, boolean isField) {
        super(fleet, key);
        this.census = census;
        this.isField = isField;
        this.millis = Math.max(fleet.dice.upTo(MAX_MILLIS), fleet.dice.upTo(MAX_MILLIS));
    }

    @Override
    void act() {
        long until = pacedMillis() + millis;
        if (free || fleet.dice.oneIn(4)) {
            take(until);
        } else if (fleet.dice.oneIn(4)) {
            renew(until);
        } else {
            read();
        }
    }

    @Override
    void read() {
        caller.send(isField ? "HGET " + key + " f" : "GET " + key, holder -> hear(holder == null), () -> {});
    }

    @Override
    boolean isAtRest() {
        return free;
    }

    /** Given the values that all feeds have for this key, once it is at rest. */
    void checkFeed(List<String> fed) {
        List<String> certain = fed.stream()
                .filter(token -> !perhapsGranted.remove(token))
                .sorted()
                .toList();
        Promise.FEED.requireEqual(isField ? List.of() : List.copyOf(granted), certain, "The expiries of " + key);
    }

    private void take(long until) {
        String token = String.valueOf(++tokens);
        caller.send(
                isField
                        ? "HSETEX " + key + " FNX PX " + millis + " FIELDS 1 f " + token
                        : "SET " + key + " " + token + " NX PX " + millis,
                reply -> {
                    if ("OK".equals(reply) || Objects.equals(reply, 1L)) {
                        hear(true);
                        granted.add(token);
                        heldUntil = until;
                    }
                    free = false;
                },
                () -> perhapsGranted.add(token));
    }

    private void renew(long until) {
        caller.send(
                isField ? "HPEXPIRE " + key + " " + millis + " FIELDS 1 f" : "PEXPIRE " + key + " " + millis,
                reply -> {
                    hear(!reply.equals(isField ? List.of(1L) : 1L));
                    heldUntil = free ? heldUntil : until;
                },
                () -> {});
    }

    private void hear(boolean isFree) {
        free = isFree;
        long left = heldUntil - pacedMillis() - MILLIS_PER_MOVE;
        Promise.LOCKS.require(!free || left <= 0, () -> key + " is free " + left + " ms early");
    }

    /** The true time, and all that a deadline is allowed to gain on it. */
    private long pacedMillis() {
        return fleet.millis() + census.leapMillis() + (long) MILLIS_PER_MOVE * census.movesOf(key);
    }
}
