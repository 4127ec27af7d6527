package dev.lapse.engine.client;

import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.List;

/** The commands that a client has queued since {@code MULTI}. */
public final class Transaction {
    private static final int BYTES_PER_WORD = 56;

    public record Queued(Command command, Request request) {}

    private final List<Queued> queued = new ArrayList<>();
    private long bytes;
    private boolean doomed;
    private boolean reversible = true;
    private int declaredFlags;
    private int flagsOfAny;
    private int flagsOfAll = -1;

    public List<Queued> queued() {
        return queued;
    }

    public long bytes() {
        return bytes;
    }

    /** Whether a command was refused, so that {@code EXEC} must run none. */
    public boolean isDoomed() {
        return doomed;
    }

    public void doom() {
        doomed = true;
    }

    public void add(Command command, int flags, Request request) {
        queued.add(new Queued(command, request.copy()));
        bytes += request.byteCount() + (long) BYTES_PER_WORD * request.count();
        flagsOfAny |= flags;
        flagsOfAll &= flags;
        declaredFlags |= command.flags();
        reversible &= !command.has(Flag.ADMIN) && (!command.has(Flag.NOSCRIPT) || command.has(Flag.COMPOUND));
    }

    /** The flags that any of its commands has, whatever a script says of itself. */
    public int declaredFlags() {
        return declaredFlags;
    }

    public boolean mayWrite() {
        return Flag.WRITE.isIn(flagsOfAny) || Flag.MAY_REPLICATE.isIn(flagsOfAny);
    }

    /** False if it changes what no {@link Savepoint} covers, such as a setting, a subscription or a function library. */
    public boolean isReversible() {
        return reversible;
    }

    /** {@code EXEC} writes if any of its commands does, and may run on loading or stale data only if all of them may. */
    public int flagsOfExec(int own) {
        int demands = Flag.WRITE.bit() | Flag.DENYOOM.bit() | Flag.MAY_REPLICATE.bit();
        int permissions = Flag.LOADING.bit() | Flag.STALE.bit();
        return (own | (flagsOfAny & demands)) & (flagsOfAll | ~permissions);
    }
}
