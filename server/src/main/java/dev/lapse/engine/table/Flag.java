package dev.lapse.engine.table;

import java.util.Locale;

/** What the engine has to know about a command. Most are Redis's flags, and {@code COMMAND INFO} lists those. */
public enum Flag {
    WRITE,
    READONLY,
    /** It may need more memory, so it is refused when there is none. */
    DENYOOM,
    ADMIN,
    PUBSUB,
    NOSCRIPT,
    BLOCKING,
    /** It may run while data is loading. */
    LOADING,
    /** It may run on a replica whose data is stale. */
    STALE,
    SKIP_MONITOR,
    SKIP_SLOWLOG,
    FAST,
    NO_AUTH,
    NO_MULTI,
    /** It may run while a script holds the engine. */
    ALLOW_BUSY,
    /** It is no write, yet it may have effects, so it waits while writes are paused. */
    MAY_REPLICATE,
    /** It runs other commands: a transaction or a script. */
    COMPOUND,
    /** It runs at once inside {@code MULTI}. */
    NOT_QUEUED,
    /** A RESP2 subscriber may send it. */
    WHILE_SUBSCRIBED,
    /** It needs {@code enable-debug-command}. */
    DEBUG_ONLY,
    /** Its work is in proportion to its request, its reply and what it copies, edits or sends. */
    BRIEF,
    /** It concerns the connection or this server, and not the data. */
    LOCAL;

    private static final int OF_THE_SERVER = LOCAL.bit | ALLOW_BUSY.bit;
    private static final int OF_THE_DATA = MAY_REPLICATE.bit | COMPOUND.bit | DEBUG_ONLY.bit;

    @SuppressWarnings("EnumOrdinal") // The bits are never stored or sent.
    private final int bit = 1 << ordinal();

    /** Whether the reply to a command with these flags may depend on the data. */
    public static boolean tellOfData(int flags) {
        return (flags & OF_THE_SERVER) == 0 || (flags & OF_THE_DATA) != 0;
    }

    public int bit() {
        return bit;
    }

    public boolean isIn(int flags) {
        return (flags & bit) != 0;
    }

    public boolean isListed() {
        return compareTo(MAY_REPLICATE) < 0;
    }

    public String spelling() {
        return name().toLowerCase(Locale.ROOT);
    }
}
