package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import dev.lapse.host.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Has the Sentinels of a group adopt the new primary.
 *
 * <p>{@code SENTINEL FAILOVER} alone promotes a replica while the old primary still takes writes, which are then lost.
 * So it is sent after the swap, when the replica that it promotes is the primary already and only the announcement is
 * left. That replica is made the Sentinels' only first choice beforehand, so they reach the same end by themselves if
 * this program is killed.
 */
record Sentinels(List<Sentinel> members, Facts origin, Facts target) implements AutoCloseable {
    static final String FIRST_CHOICE = "1";

    /** A Sentinel reads each node's INFO every ten seconds, and a new replica takes one reading to find. */
    private static final long LEARNING_MILLIS = 45_000;

    private static final long POLL_MILLIS = 100;
    private static final long ANNOUNCING_MILLIS = 30_000;

    boolean exist() {
        return !members.isEmpty();
    }

    Optional<Endpoint> addressOfPrimary() {
        return members.stream().findFirst().map(Sentinel::announced);
    }

    /** A Sentinel's own commands wait with the writes, and too long a wait would look like a death. */
    long tolerablePauseMillis() {
        return members.stream()
                .mapToLong(member -> Long.parseLong(member.primary().text("down-after-milliseconds")) / 2)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Waits until every Sentinel would choose the new server, and returns their name for it. */
    Endpoint awaitChoice(Console console) throws InterruptedException {
        Deadline deadline = Deadline.in(LEARNING_MILLIS);
        while (true) {
            Endpoint heir = null;
            Sentinel doubter = null;
            for (Sentinel member : members) {
                Sentinel.Peer primary = member.primary();
                heir = member.wouldChoose(target).orElse(null);
                if (heir == null || !primary.is(origin) || !primary.isWell()) {
                    doubter = member;
                }
            }
            if (doubter == null && heir != null) {
                return heir;
            }
            if (deadline.hasPassed()) {
                throw new MigrationException(
                        "For " + doubter + ", " + target.name() + " has not become the best replica"
                                + " of a healthy primary. It must be able to reach that server and to log in");
            }
            console.progress("waiting for " + doubter);
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** Whether a Sentinel may have begun the failover. If none has, they all still name the old primary. */
    boolean requestFailover(Console console) {
        for (Sentinel member : members) {
            boolean asked = false;
            try {
                if (member.wouldChoose(target).isPresent()) {
                    asked = true;
                    member.server().call("SENTINEL", "FAILOVER", member.group());
                    return true;
                }
            } catch (WireException e) {
                if (asked && (!e.isRefusal() || e.getMessage().contains("INPROG"))) {
                    return true;
                }
                console.say("  ", e.getMessage() + ".");
            }
        }
        return false;
    }

    /** Whether all that answer, and at least one, give this address to clients. */
    boolean awaitAnnouncement(Endpoint heir) {
        return awaitAll(member -> member.announced().equals(heir));
    }

    /** Whether they have also repointed the other replicas and told their subscribers. */
    boolean awaitEnd(Endpoint heir) {
        return awaitAll(member -> member.primary().address().equals(heir));
    }

    private boolean awaitAll(Predicate<Sentinel> condition) {
        return Deadline.in(ANNOUNCING_MILLIS).await(() -> {
            int agreeing = 0;
            for (Sentinel member : members) {
                try {
                    if (!condition.test(member)) {
                        return false;
                    }
                    agreeing++;
                } catch (WireException e) {
                    // It tells clients nothing now, and catches up from the others when it returns.
                }
            }
            return agreeing > 0;
        });
    }

    /** A Sentinel remembers a replica for ever, and would attach it again. */
    void forgetTarget() {
        for (Sentinel member : members) {
            if (member.replicas().stream().anyMatch(replica -> replica.is(target))) {
                member.server().call("SENTINEL", "RESET", member.group().replaceAll("[*?\\[\\\\]", "\\\\$0"));
            }
        }
    }

    @Override
    public void close() {
        members.forEach(member -> member.server().close());
    }
}
