package dev.lapse.engine;

/** A state of the server in which some commands are refused, in the order that they are checked. */
public enum Obstacle {
    DISK_FAILING,
    TOO_FEW_REPLICAS,
    READ_ONLY,
    /** A replica that has stopped following, or whose link is down and which must not serve old data. */
    STALE,
    LOADING,
    BUSY;

    boolean stops(int flags) {
        return switch (this) {
            case DISK_FAILING, TOO_FEW_REPLICAS, READ_ONLY -> Flag.WRITE.isIn(flags);
            case STALE -> !Flag.STALE.isIn(flags);
            case LOADING -> !Flag.LOADING.isIn(flags);
            case BUSY -> !Flag.ALLOW_BUSY.isIn(flags);
        };
    }
}
