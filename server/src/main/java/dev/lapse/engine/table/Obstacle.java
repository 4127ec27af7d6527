package dev.lapse.engine.table;

/** A state of the server in which some commands are refused, in the order that they are checked. */
public enum Obstacle {
    DISK_FAILING,
    TOO_FEW_REPLICAS,
    READ_ONLY,
    /** A replica that has stopped following, or that must not serve old data and is stale or has no link. */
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
