package dev.lapse.loop;

import dev.lapse.host.Clock;
import java.util.ArrayList;
import java.util.List;

/** The background work of every turn. */
public final class Chores {
    private final List<Runnable> checks = new ArrayList<>();
    private final List<Chore> chores = new ArrayList<>();
    private final Lifecycle lifecycle;
    private final TimeSlice slice;

    public Chores(Clock clock, Lifecycle lifecycle) {
        this.lifecycle = lifecycle;
        this.slice = new TimeSlice(clock);
    }

    public void add(Chore chore) {
        chores.add(chore);
    }

    /** Adds a quick check that has to be made ahead of each turn's requests. */
    public void addCheck(Runnable check) {
        checks.add(check);
    }

    public void check() {
        checks.forEach(Runnable::run);
    }

    /** Gives each chore a slice, and returns the nanoseconds until one of them wants another. */
    public long work(long sliceNanos) {
        long waitNanos = TimeSlice.IDLE;
        for (int i = 0; i < chores.size() && !lifecycle.isStopped(); i++) {
            waitNanos = Math.min(waitNanos, chores.get(i).work(slice.lasting(sliceNanos)));
        }
        return waitNanos;
    }
}
