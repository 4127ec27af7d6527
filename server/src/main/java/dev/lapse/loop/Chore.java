package dev.lapse.loop;

/** Background work on the engine's thread. It is offered a slice in every turn, so having nothing to do must be cheap. */
public interface Chore {
    /** Works until the slice is over. Returns the nanoseconds until it next wants a turn, or {@link TimeSlice#IDLE}. */
    long work(TimeSlice slice);
}
