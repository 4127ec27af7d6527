package dev.lapse.simulation;

/** The data that a primary held at the end of a turn, and its time in that turn. */
record Version(Data data, long now) {
    /** Whether a point in that turn could look so. A turn runs at most one write, and otherwise only removes the dead. */
    boolean passesThrough(Data partway, Version previous) {
        Data swept = partway.sweptAt(now);
        return swept.equals(data.sweptAt(now)) || swept.equals(previous.data.sweptAt(now));
    }
}
