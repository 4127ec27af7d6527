package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;

/** The servers behind one column of the comparison. */
interface Column {
    String label();

    /** A sentence that explains the label. */
    String about();

    /** Whether the servers are somebody else's and outlive the lab. */
    boolean borrowed();

    Address primary();

    Address replica();

    /** It grows with each election. */
    default long term() {
        return 0;
    }

    Replication replication(Wire primary, Wire replica, Pace pace, Undo undo);
}
