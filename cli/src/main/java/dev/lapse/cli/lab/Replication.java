package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Wire;
import java.time.Duration;
import java.util.function.Consumer;

/** What an experiment can do to the way that one column's writes reach its replica. Each change is undone afterwards. */
interface Replication {
    /** Sends a message down the link, and waits until the replica has applied it and all before it. */
    void settle();

    /** Returns the way to delay the link. Like the next two, it leaves the link as it is until that is called. */
    Consumer<Duration> prepareDelay();

    /** Returns the way to keep all writes from the replica. */
    Runnable prepareStall();

    /** Returns the way to keep all writes on the primary. */
    Runnable preparePartition();

    /** Makes the replica the primary, while the old one is within reach. */
    void promoteReplica();

    /** Gives a partitioned primary up, and returns a new connection to its heir. */
    Wire failOver();

    void makeReplicaWritable();
}
