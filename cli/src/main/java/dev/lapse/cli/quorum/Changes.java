package dev.lapse.cli.quorum;

import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import dev.lapse.config.MemberAddress;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has the primary change its quorum, and asks the next one if the primary changes meanwhile. */
record Changes(Members members, Console console) {
    private static final int MAX_ATTEMPTS = 8;

    /** A refusal may pass: a server that has just started is slow to answer its first peer, and another change ends. */
    private static final int MAX_REFUSALS = 3;

    private static final long REFUSAL_PAUSE_MILLIS = 500;

    /** Returns the primary after that. The heir may be left to the quorum. */
    Reading handOver(Reading from, @Nullable MemberAddress heir) throws InterruptedException {
        console.say(from.name() + " hands over to "
                + (heir == null ? "the member that is furthest on." : heir.name() + "."));
        return make(
                heir == null ? List.of("HANDOVER") : List.of("HANDOVER", heir.name()),
                primary -> heir == null
                        ? !primary.entry().equals(from.entry())
                        : primary.entry().equals(heir),
                () -> {});
    }

    /**
     * Returns the primary once it shows the change.
     *
     * @param words of {@code QUORUM}
     * @param meanwhile is run a few times a second while the answer is awaited
     */
    Reading make(List<String> words, Predicate<Reading> isMade, Runnable meanwhile) throws InterruptedException {
        int refusals = 0;
        for (int attempt = 0; ; attempt++) {
            Reading primary = members.primary();
            if (isMade.test(primary)) {
                return primary;
            } else if (attempt == MAX_ATTEMPTS) {
                throw QuorumException.failed("the primary keeps changing. Run this again once the quorum is steady");
            }
            WireException failure = send(primary, words, meanwhile);
            if (failure != null && failure.isRefusal() && leadsStill(primary)) {
                if (++refusals == MAX_REFUSALS) {
                    throw QuorumException.failed("%s", failure.getMessage());
                }
                Thread.sleep(REFUSAL_PAUSE_MILLIS);
            }
        }
    }

    /** There is no time limit, since a newcomer takes as long as the data does. A primary that falls silent is replaced. */
    private @Nullable WireException send(Reading primary, List<String> words, Runnable meanwhile)
            throws InterruptedException {
        try (Wire wire = Wire.open(primary.address(), Reading.PATIENCE_MILLIS)) {
            wire.limitWait(Integer.MAX_VALUE);
            Object[] request =
                    Stream.concat(Stream.of("QUORUM"), words.stream()).toArray();
            Future<String> reply = Background.ask(() -> Wire.text(wire.call(request)));
            while (!isAnswered(reply) && leadsStill(primary)) {
                meanwhile.run();
            }
            return null;
        } catch (WireException e) {
            return e;
        }
    }

    private static boolean isAnswered(Future<String> reply) throws InterruptedException {
        try {
            reply.get(Members.POLL_MILLIS, TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof WireException failure ? failure : new IllegalStateException(e);
        }
    }

    private static boolean leadsStill(Reading primary) {
        return Reading.attempt(primary.address())
                .filter(now -> now.isPrimary()
                        && now.info().number("quorum_term") == primary.info().number("quorum_term"))
                .isPresent();
    }
}
