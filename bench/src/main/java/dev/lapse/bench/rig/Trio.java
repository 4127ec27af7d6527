package dev.lapse.bench.rig;

import java.io.IOException;
import java.util.concurrent.Future;

/** Three processes that elect a primary, and acknowledge a write once two have it on disk. They are numbered from 0. */
public interface Trio {
    int SIZE = 3;

    /** Waits until every member answers and has every write, and returns the primary. */
    int awaitPrimary();

    /** Each connection takes and releases a lock of its own, one request at a time, for as long as the laps go on. */
    void cycleLocks(int member, int connections, Laps laps) throws IOException;

    /** Asks a member to write. The answer is true if it has, and false or never there if not. */
    Future<Boolean> offerWrite(int member);

    void kill(int member);

    /** Starts a killed member on its files. */
    void restart(int member) throws IOException;
}
