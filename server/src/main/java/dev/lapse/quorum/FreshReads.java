package dev.lapse.quorum;

import dev.lapse.engine.client.Client;
import dev.lapse.host.Clock;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Makes a follower's reads as good as the primary's. A request waits for a round that began after it arrived: a read index, and
 * then the entries up to that. One round serves all who wait, and an idle member has one now and then, to know if it could.
 */
final class FreshReads {
    /** Longer than an election, and short enough to say so within three seconds. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(2500);

    /** For a request that is answered either way. */
    private static final long BRIEF_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    enum Verdict {
        FRESH,
        WAITING,
        UNKNOWN
    }

    /** How much of a client's input a round has vouched for, and how much has waited too long. */
    private static final class Pass {
        long freshBytes;
        long lateBytes;
    }

    private record Wait(long round, long bytes, long bytesByDeadline, long deadlineNanos) {}

    private record Watcher(long round, long deadlineNanos, Consumer<Boolean> outcome) {}

    private final Clock clock;
    private final ReadIndex readIndex;
    private final Map<Client, Wait> waits = new LinkedHashMap<>();
    private final Queue<Watcher> watchers = new ArrayDeque<>();
    private long round;
    private long roundBeganNanos;
    private long freshNanos;
    private boolean caughtUp;
    private boolean inTouch;

    FreshReads(Clock clock, ReadIndex readIndex) {
        this.clock = clock;
        this.readIndex = readIndex;
        this.freshNanos = clock.nanos();
    }

    /** Whether it has had all that was committed, at some time since it last loaded its data. */
    boolean hasCaughtUp() {
        return caughtUp;
    }

    /** Whether its last round succeeded, and the present one is not overdue. */
    boolean isInTouch() {
        return inTouch;
    }

    /** Since it last knew that it had all that was committed. */
    long stalenessMillis() {
        return TimeUnit.NANOSECONDS.toMillis(clock.nanos() - freshNanos);
    }

    Verdict judge(Client client, boolean briefly) {
        Pass pass = client.attachment(Pass.class, Pass::new);
        long bytes = client.bytesThroughRequest();
        if (inTouch && bytes <= pass.freshBytes) {
            return Verdict.FRESH;
        }
        if (!inTouch || bytes <= pass.lateBytes) {
            return Verdict.UNKNOWN;
        }
        long deadlineNanos = clock.nanos() + (briefly ? BRIEF_PATIENCE_NANOS : PATIENCE_NANOS);
        // What follows a brief request has a patience of its own.
        waits.putIfAbsent(
                client,
                new Wait(round + 1, client.receivedBytes(), briefly ? bytes : client.receivedBytes(), deadlineNanos));
        return Verdict.WAITING;
    }

    /** The same for a reader that is no client: tells it true after a round that begins from now on, or false if that is late. */
    void whenFresh(Consumer<Boolean> outcome) {
        watchers.add(new Watcher(round + 1, clock.nanos() + PATIENCE_NANOS, outcome));
        probe();
    }

    /** Begins a round unless one is under way. */
    void probe() {
        if (!readIndex.isOpen()) {
            round++;
            roundBeganNanos = clock.nanos();
            readIndex.ask();
        }
    }

    /** Call it in every turn with the index of the data, or -1 while that is not the result of committed entries alone. */
    void review(long appliedIndex) {
        boolean met = appliedIndex >= 0 && readIndex.isMetBy(appliedIndex);
        if (met) {
            vouch(roundBeganNanos);
        }
        if (!waits.isEmpty() || readIndex.isOpen()) {
            long nowNanos = clock.nanos();
            inTouch &= !readIndex.isOpen() || nowNanos - roundBeganNanos < PATIENCE_NANOS;
            waits.entrySet().removeIf(wait -> ends(wait.getKey(), wait.getValue(), met, nowNanos));
        }
        tellWatchers(met ? round : -1);
        if (!waits.isEmpty() || !watchers.isEmpty() || !inTouch) {
            probe();
        }
    }

    /** For a member that leads, or did until now: it has all that is committed. Those who wait are judged anew. */
    void vouchAsPrimary() {
        readIndex.drop();
        vouch(clock.nanos());
        waits.keySet().forEach(Client::wake);
        waits.clear();
        tellWatchers(Long.MAX_VALUE);
    }

    void loseTouch() {
        inTouch = false;
    }

    /** For a member whose data is gone, or in doubt. */
    void forget() {
        caughtUp = false;
        inTouch = false;
    }

    private void vouch(long nanos) {
        freshNanos = nanos;
        caughtUp = true;
        inTouch = true;
    }

    private void tellWatchers(long metRound) {
        for (Watcher first = watchers.peek(); first != null; first = watchers.peek()) {
            boolean fresh = first.round() <= metRound;
            if (!fresh && inTouch && clock.nanos() - first.deadlineNanos() < 0) {
                return;
            }
            watchers.remove().outcome().accept(fresh);
        }
    }

    private boolean ends(Client client, Wait wait, boolean met, long nowNanos) {
        Pass pass = client.attachment(Pass.class, Pass::new);
        if (met && wait.round() <= round) {
            pass.freshBytes = wait.bytes();
        } else if (!inTouch || nowNanos - wait.deadlineNanos() >= 0) {
            pass.lateBytes = wait.bytesByDeadline();
        } else {
            return false;
        }
        client.wake();
        return true;
    }
}
