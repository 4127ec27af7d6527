package dev.lapse.replication;

import dev.lapse.command.Options;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.loop.TimeSlice;
import dev.lapse.loop.Timers;
import dev.lapse.replication.primary.Replica;
import dev.lapse.replication.primary.Replicas;
import dev.lapse.replication.replica.Upstream;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.ErrorReply;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * {@code FAILOVER}: a primary pauses writes, waits for a replica to have them all, becomes that replica's replica, and
 * asks it to take over. At no moment do both take writes.
 */
final class Failover {
    private static final Logger LOG = LoggerFactory.getLogger(Failover.class);

    private enum State {
        NO_FAILOVER,
        WAITING_FOR_SYNC,
        FAILOVER_IN_PROGRESS
    }

    /** Without a target the first replica to catch up is the heir. A timeout of 0 is none. */
    private record Plan(@Nullable PrimaryAddress target, long timeoutMillis, boolean forced) {}

    private final Engine engine;
    private final Replicas replicas;
    private final Upstream upstream;
    private final Replication replication;
    private State state = State.NO_FAILOVER;
    private Plan plan = new Plan(null, 0, false);
    private Timers.@Nullable Timer timeout;

    Failover(Context context, Replicas replicas, Upstream upstream, Replication replication) {
        this.engine = context.engine();
        this.replicas = replicas;
        this.upstream = upstream;
        this.replication = replication;
    }

    void install() {
        engine.commands()
                .family(Group.SERVER)
                .administers(
                        "failover [TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]",
                        "Swaps roles with a replica, losing no write.",
                        this::failover)
                .with(Flag.STALE);
        engine.chores().add(slice -> state == State.WAITING_FOR_SYNC ? lookForHeir() : TimeSlice.IDLE);
    }

    boolean isRunning() {
        return state != State.NO_FAILOVER;
    }

    String state() {
        return state.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private void failover(Call call) {
        if (call.count() == 2 && call.arg(1).is("ABORT")) {
            if (!isRunning()) {
                throw new ErrorReply("ERR No failover in progress.");
            }
            abort("it was called off");
        } else {
            Plan wanted = parse(call);
            check(wanted);
            begin(wanted);
        }
        call.reply().ok();
    }

    private static Plan parse(Call call) {
        PrimaryAddress target = null;
        long timeoutMillis = 0;
        boolean forced = false;
        Options options = new Options(call, 1);
        while (options.hasMore()) {
            if (timeoutMillis == 0 && options.take("TIMEOUT", 1)) {
                timeoutMillis = call.integer(options.value());
                if (timeoutMillis <= 0) {
                    throw new ErrorReply("ERR FAILOVER timeout must be greater than 0");
                }
            } else if (target == null && options.take("TO", 2)) {
                String host = call.arg(options.value()).toString();
                target = new PrimaryAddress(host, (int) call.integer(options.value(), 0, 65_535));
            } else if (!forced && options.take("FORCE")) {
                forced = true;
            } else {
                throw ErrorReply.syntax();
            }
        }
        return new Plan(target, timeoutMillis, forced);
    }

    private void check(Plan wanted) {
        refuseIf(isRunning(), "already in progress.");
        refuseIf(engine.keyspace().isReplica(), "is not valid when server is a replica.");
        refuseIf(replicas.all().findAny().isEmpty(), "requires connected replicas.");
        refuseIf(
                wanted.forced() && (wanted.timeoutMillis() == 0 || wanted.target() == null),
                "with force option requires both a timeout and target HOST and IP.");
        if (wanted.target() != null) {
            refuseIf(candidates(wanted).findAny().isEmpty(), "target HOST and PORT is not a replica.");
            refuseIf(candidates(wanted).noneMatch(Replica::isOnline), "target replica is not online.");
        }
    }

    private static void refuseIf(boolean refused, String reason) {
        if (refused) {
            throw new ErrorReply("ERR FAILOVER " + reason);
        }
    }

    private Stream<Replica> candidates(Plan of) {
        return replicas.all()
                .filter(replica -> of.target() == null || replica.address().isSameAs(of.target()));
    }

    private void begin(Plan wanted) {
        plan = wanted;
        state = State.WAITING_FOR_SYNC;
        engine.pause().begin(Pause.Reason.FAILOVER, Pause.Scope.WRITES);
        replicas.requestAcknowledgements();
        timeout = wanted.timeoutMillis() == 0 ? null : engine.timers().after(wanted.timeoutMillis(), this::timedOut);
    }

    private long lookForHeir() {
        Optional<Replica> heir = candidates(plan).filter(replicas::hasCaughtUp).findFirst();
        heir.ifPresent(replica -> handOverTo(replica.address()));
        return heir.isPresent() ? 0 : TimeSlice.IDLE;
    }

    private void timedOut() {
        if (plan.forced() && plan.target() != null) {
            handOverTo(plan.target());
        } else {
            abort("no replica caught up in time");
        }
    }

    private void handOverTo(PrimaryAddress heir) {
        enter(State.FAILOVER_IN_PROGRESS);
        replication.follow(heir);
        upstream.handOver(accepted -> {
            if (accepted) {
                end();
            } else {
                abort("the replica declined");
            }
        });
    }

    private void abort(String reason) {
        LOG.warn("No failover: {}", reason);
        if (state == State.FAILOVER_IN_PROGRESS) {
            replication.promote();
        }
        end();
    }

    private void end() {
        enter(State.NO_FAILOVER);
        engine.pause().end(Pause.Reason.FAILOVER);
    }

    private void enter(State next) {
        state = next;
        if (timeout != null) {
            timeout.cancel();
        }
    }
}
