package dev.lapse.value;

/**
 * Makes room for {@link #NEVER}, which is the same number as the latest deadline that a client can state.
 * Programs do state that one and its neighbours, so the millisecond is taken where none looks: after 150 million years,
 * two of them are stored as one.
 */
public final class Deadlines {
    /** The deadline of what has none. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final long FOLD = 4_987_654_321_987_654_321L;

    private Deadlines() {}

    /** For a deadline from a command or a file. */
    public static long stored(long stated) {
        return stated > FOLD ? stated - 1 : stated;
    }

    /** For a deadline other than {@link #NEVER} that goes into a reply, an effect or a file. */
    public static long stated(long stored) {
        return stored > FOLD ? stored + 1 : stored;
    }
}
