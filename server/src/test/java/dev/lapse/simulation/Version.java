package dev.lapse.simulation;

import java.util.List;

/** The data that a primary held at the end of a turn, and its time in that turn. */
record Version(Data data, long now, List<Data> beforeWaking) {
    Version(Data data, long now) {
        this(data, now, List.of());
    }

    /** Whether a point in that turn could look so. A turn runs one write and the pop that it wakes, and removes the dead. */
    boolean passesThrough(Data partway, Version previous) {
        Data swept = partway.sweptAt(now);
        return swept.equals(data.sweptAt(now))
                || swept.equals(previous.data.sweptAt(now))
                || beforeWaking.stream().anyMatch(stage -> swept.equals(stage.sweptAt(now)));
    }
}
