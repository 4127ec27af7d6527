package dev.lapse.simulation;

import java.util.ArrayList;
import java.util.List;

/** The model of a node's disk: the versions that it has held, and the oldest that a crash may leave. */
final class Past {
    private final List<Version> versions = new ArrayList<>();
    private int written;
    private int synced;

    Past() {
        versions.add(new Version(new Data(), 0));
    }

    void add(Version version) {
        if (!version.data().equals(latest().data()) || !version.beforeWaking().isEmpty()) {
            versions.add(version);
        }
    }

    Version latest() {
        return versions.get(mark());
    }

    /** Stands for the present version in a later promise. */
    int mark() {
        return versions.size() - 1;
    }

    /** The data up to the mark outlasts the process. */
    void promiseWritten(int mark) {
        written = Math.max(written, mark);
    }

    /** The data up to the mark outlasts the machine. */
    void promiseSynced(int mark) {
        promiseWritten(mark);
        synced = Math.max(synced, mark);
    }

    /** Checks what a node has loaded, and goes on from there. */
    void recover(Data data, boolean lostPower) {
        int oldest = lostPower ? synced : written;
        for (int at = mark(); at >= oldest; at--) {
            Version version = versions.get(at);
            if (at == oldest ? version.data().equals(data) : version.passesThrough(data, versions.get(at - 1))) {
                versions.subList(at + 1, versions.size()).clear();
                versions.set(at, new Version(data, version.now()));
                written = at;
                promiseSynced(lostPower ? at : 0);
                return;
            }
        }
        throw Promise.DURABILITY.broken("It promised " + versions.get(oldest).data() + "\n  and loaded " + data);
    }
}
