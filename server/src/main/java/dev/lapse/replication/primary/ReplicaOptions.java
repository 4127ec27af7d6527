package dev.lapse.replication.primary;

import dev.lapse.engine.client.Client;
import dev.lapse.rdb.Dialect;
import org.jspecify.annotations.Nullable;

/** What a client has said of itself with {@code REPLCONF}, before it asks for the stream. */
final class ReplicaOptions {
    @Nullable
    String host;

    int port;

    /** It takes a new replication id from the answer to a partial resync. */
    boolean learnsNewIds;

    /** It wants the snapshot and no stream, as {@code redis-cli --rdb} does. */
    boolean snapshotOnly;

    /** It has no use for the snapshot's keys, as with {@code redis-cli --replica} and {@code --functions-rdb}. */
    boolean withoutKeys;

    /** It came with {@code SYNC}, so it knows no offsets and acknowledges nothing. */
    boolean withoutOffsets;

    /** The form in which it reads the deadlines of hash fields. */
    Dialect dialect = Dialect.REDIS_7_4;

    static ReplicaOptions of(Client client) {
        return client.attachment(ReplicaOptions.class, ReplicaOptions::new);
    }
}
