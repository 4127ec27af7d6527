package dev.lapse.quorum;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Pause;
import dev.lapse.loop.Timers;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Passes the lead on without losing a request. Requests wait unread while the last writes are committed and the heir takes
 * over. Then reads are answered, writes get {@code READONLY}, and the clients are closed: at once after such an
 * error, since some libraries would go on writing here, and otherwise a little later.
 */
final class Handover {
    /** Those who wait meanwhile have an answer within three seconds. */
    private static final long PATIENCE_MILLIS = 2500;

    /** Time for the clients to hear of the heir and go there by themselves. */
    private static final long GRACE_MILLIS = 1000;

    private enum Stage {
        NONE,
        SETTLING,
        PASSING,
        GRACE
    }

    private final Engine engine;
    private final Consensus consensus;
    private final SharedUsers users;
    private final FreshReads reads;
    private final Set<Client> held = new LinkedHashSet<>();
    private List<Client> leaving = List.of();
    private Stage stage = Stage.NONE;
    private @Nullable MemberAddress heir;
    private CompletableFuture<?> passing = new CompletableFuture<>();
    private CompletableFuture<Void> outcome = new CompletableFuture<>();
    private Timers.@Nullable Timer timer;

    Handover(Engine engine, Consensus consensus, SharedUsers users, FreshReads reads) {
        this.engine = engine;
        this.consensus = consensus;
        this.users = users;
        this.reads = reads;
    }

    /** Whether the clients may still have to be answered or closed. */
    boolean isUnderWay() {
        return stage != Stage.NONE;
    }

    /** Whether requests wait for it. */
    boolean isHolding() {
        return stage == Stage.SETTLING || stage == Stage.PASSING;
    }

    void hold(Client client) {
        held.add(client);
    }

    /** On the primary. Without an heir the log picks one. The future completes on the engine's thread. */
    CompletableFuture<Void> begin(@Nullable MemberAddress wanted) {
        heir = wanted;
        outcome = new CompletableFuture<>();
        users.allowChanges(false);
        engine.pause().begin(Pause.Reason.FAILOVER, Pause.Scope.WRITES);
        enter(Stage.SETTLING, PATIENCE_MILLIS, this::giveUp);
        engine.host().workers().wake();
        return outcome;
    }

    /** Call it in every turn, with this member's reign if that still lasts. */
    void review(@Nullable Reign reign, @Nullable MemberAddress primary) {
        if (isHolding() && reign == null && primary != null) {
            end(heir == null || heir.equals(primary) ? null : primary.name() + " took over instead");
        } else if (stage == Stage.SETTLING && reign != null && reign.isSettled()) {
            stage = Stage.PASSING;
            passing = consensus.handOver(heir);
        } else if (stage == Stage.PASSING && reign != null && passing.isCompletedExceptionally()) {
            end(passing.handle((done, fault) -> QuorumCommands.reasonOf(fault)).join());
        } else if (stage == Stage.GRACE && engine.keyspace().isReplica()) {
            Dismissal.of(leaving.stream().filter(Handover::hasBeenRefused).toList(), engine.pubSub());
        }
    }

    private static boolean hasBeenRefused(Client client) {
        return client.session().firstError != null && client.input().unreadBytes() == 0;
    }

    private void giveUp() {
        if (engine.keyspace().isReplica()) {
            // Those who were held have waited long enough, and must not wait for a read index as well.
            reads.loseTouch();
        }
        end("no other member took over in time");
    }

    private void end(@Nullable String failure) {
        boolean leads = !engine.keyspace().isReplica();
        users.allowChanges(leads);
        engine.pause().end(Pause.Reason.FAILOVER);
        held.forEach(Client::wake);
        held.clear();
        leaving = leads ? List.of() : List.copyOf(engine.clients().all());
        leaving.forEach(client -> client.session().firstError = null);
        enter(Stage.GRACE, leads ? 0 : GRACE_MILLIS, () -> {
            stage = Stage.NONE;
            if (engine.keyspace().isReplica()) {
                Dismissal.of(leaving, engine.pubSub());
            }
            leaving = List.of();
        });
        if (failure == null) {
            outcome.complete(null);
        } else {
            outcome.completeExceptionally(new ConsensusException(failure));
        }
    }

    private void enter(Stage next, long millis, Runnable then) {
        stage = next;
        if (timer != null) {
            timer.cancel();
        }
        timer = engine.timers().after(millis, then);
    }
}
