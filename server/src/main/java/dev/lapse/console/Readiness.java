package dev.lapse.console;

import java.util.Locale;

/** Whether a node should be sent readers. Its name is all that {@code /readyz} gives away. */
enum Readiness {
    READY,
    LOADING,
    /** A replica that refuses reads: it has stopped following, or it may not serve old data and is stale or has no link. */
    STALE,
    /** A replica that has not been in step with its primary yet, so that its answers are nobody's. */
    UNSYNCED,
    /** A member of a quorum that cannot tell what is current, and answers reads with that error. */
    MASTERDOWN;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
