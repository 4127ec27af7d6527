package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.List;

/**
 * A value whose parts can have deadlines of their own. While one does, the value is never {@link #packed()}.
 *
 * <p>The value reads no clock. The keyspace's gate tells it what to hide before each command sees it.
 *
 * <p>Callers test for its one class, since Java 17 is slow to find that an object lacks an interface.
 */
public interface Perishable extends Value {
    /** The deadline of what has none. */
    long NEVER = Long.MAX_VALUE;

    /** The horizon that hides nothing. */
    long SHOW_ALL = Long.MIN_VALUE;

    /** How many parts there are, hidden or not. */
    int storedSize();

    /** The earliest deadline among the stored parts, hidden or not, or {@link #NEVER}. */
    long firstDeadline();

    /** The latest deadline among the stored parts, hidden or not: {@link #NEVER} if any of them has none. */
    long lastDeadline();

    /** From now on every read and count acts as if the parts with a deadline before {@code horizon} were absent. */
    void hideBefore(long horizon);

    /** Removes up to {@code limit} parts with a deadline before {@code now}, earliest first, and returns their names. */
    List<Bytes> removeBefore(long now, int limit);

    /** Removes those of the named parts that have a deadline before {@code now}, and returns their names. */
    List<Bytes> removeBefore(long now, List<Bytes> names);
}
