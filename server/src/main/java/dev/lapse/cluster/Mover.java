package dev.lapse.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Timeline;
import dev.lapse.loop.Host;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Sees through the move that the shard's log has, on whichever member is the primary: attempts until the slots are released, and
 * then tells the receiver until that has taken them.
 */
final class Mover {
    private static final Logger LOG = LoggerFactory.getLogger(Mover.class);
    private static final long RETRY_MILLIS = 250;

    /** Time enough for the receiver to fail over or restart. After the release there is no giving up. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final int MAX_ATTEMPTS_THAT_COPY = 5;

    /** Clocks that agree leave deadlines as they are. A question that was slower than this cannot show that they do. */
    private static final long MAX_UNSHIFTED_MILLIS = 10;

    private final Cluster.Parts parts;
    private final Shard shard;
    private final Changes changes;
    private final Host host;
    private @Nullable ShardLink link;
    private @Nullable Export export;
    private boolean busy;
    private int failures;
    private int failuresOfCopies;
    private long failingSinceNanos;

    Mover(Cluster.Parts parts) {
        this.parts = parts;
        this.shard = parts.shard();
        this.changes = parts.changes();
        this.host = parts.engine().host();
    }

    int percentage() {
        return export == null ? 0 : export.percentage();
    }

    long heldBytes() {
        return export == null ? 0 : export.heldBytes();
    }

    /** In every turn. */
    void advance() {
        if (export != null) {
            export.collect();
        }
        if (link != null) {
            link.poll();
        }
        ShardState state = shard.state();
        ShardState.Move move = state == null ? null : state.move();
        if (state != null && move != null && !busy && !parts.engine().keyspace().isReplica()) {
            busy = true;
            if (move.released()) {
                askTime(state, move, connect(state, move));
            } else {
                changes.make(() -> Change.of(shard.requireState().nextAttempt()), error -> attempt(move, error));
            }
        }
    }

    /** For a member that is not the primary any more, or is closing. */
    void stop() {
        if (export != null) {
            export.end(Changes.NOT_THE_PRIMARY);
        }
        if (link != null) {
            disconnect();
            busy = false;
        }
        failures = 0;
        failuresOfCopies = 0;
    }

    private void attempt(ShardState.Move move, @Nullable String error) {
        if (error != null) {
            busy = false;
            return;
        }
        export = new Export(parts, connect(shard.requireState(), move), failure -> {
            failuresOfCopies += failure != null && percentage() > 0 ? 1 : 0;
            export = null;
            if (failure == null) {
                busy = false;
            } else {
                retryOrGiveUp(failure);
            }
        });
        export.begin();
    }

    private void retryOrGiveUp(String failure) {
        disconnect();
        failingSinceNanos = failures++ == 0 ? host.clock().nanos() : failingSinceNanos;
        boolean hopeless = failure.startsWith("OOM ")
                || failuresOfCopies >= MAX_ATTEMPTS_THAT_COPY
                || (failures > 2 * MAX_ATTEMPTS_THAT_COPY && host.clock().nanos() - failingSinceNanos > PATIENCE_NANOS);
        if (hopeless && shard.state() != null && shard.requireState().isCopying()) {
            LOG.error("Giving the move of slots up: {}", failure);
            finish(failure);
        } else {
            LOG.atLevel(failures == 1 ? Level.WARN : Level.DEBUG)
                    .log("A move of slots will be tried again: {}", failure);
            parts.engine().timers().after(RETRY_MILLIS, () -> busy = false);
        }
    }

    /** The receiver read its clock between the question and the answer, which bounds how far it is ahead. */
    private void askTime(ShardState state, ShardState.Move move, ShardLink receiver) {
        Timeline own = parts.engine().keyspace().timeline();
        long askedMicros = own.micros();
        receiver.ask(
                answer -> {
                    if (answer.error() != null || answer.words().size() != 2) {
                        retryOrGiveUp(String.valueOf(answer.error()));
                        return;
                    }
                    long micros = Long.parseLong(answer.words().get(1));
                    boolean mayAgree = askedMicros / 1000 <= micros / 1000
                            && micros / 1000 <= Math.min(own.millis(), askedMicros / 1000 + MAX_UNSHIFTED_MILLIS);
                    // The upper bound, so that no deadline comes sooner than it would have here.
                    long shiftMillis = mayAgree ? 0 : Math.floorDiv(micros - askedMicros, 1000) + 1;
                    receiver.ask(
                            adoption -> {
                                if (adoption.error() == null) {
                                    LOG.info(
                                            "Slots {} have moved to the shard of {}",
                                            move.slots(),
                                            receiver.member.name());
                                    finish("");
                                } else {
                                    retryOrGiveUp(adoption.error());
                                }
                            },
                            "CLUSTER",
                            "IMPORT",
                            state.id(),
                            move.receiver(),
                            state.attempts(),
                            Imports.Step.ADOPT,
                            state.map(),
                            shiftMillis);
                },
                "CLUSTER",
                "IMPORT",
                state.id(),
                move.receiver(),
                state.attempts(),
                Imports.Step.TIME,
                Bytes.EMPTY);
    }

    private void finish(String failure) {
        disconnect();
        changes.make(() -> Change.of(shard.requireState().with(null, failure)), error -> {
            busy = false;
            failures = 0;
            failuresOfCopies = 0;
        });
    }

    private ShardLink connect(ShardState state, ShardState.Move move) {
        if (link == null) {
            ShardRecord receiver =
                    requireNonNull(parts.neighbours().latestMap(state).shard(move.receiver()));
            link = new ShardLink(host, parts.engine().config(), receiver.primary());
        }
        return link;
    }

    private void disconnect() {
        if (link != null) {
            link.close();
            link = null;
        }
    }
}
