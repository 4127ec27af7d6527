package dev.lapse.simulation.cluster;

/** A key that has a caller to itself, and judges what that hears. */
abstract class Subject {
    final Fleet fleet;
    final String key;
    final Caller caller;

    Subject(Fleet fleet, String key) {
        this.fleet = fleet;
        this.key = key;
        this.caller = new Caller(fleet);
    }

    /** Sends a random request, on an idle caller. */
    abstract void act();

    /** Sends a read, on an idle caller. */
    abstract void read();

    /** Whether its last answer leaves nothing to wait for. */
    boolean isAtRest() {
        return true;
    }

    void listen() {
        caller.listen();
    }
}
