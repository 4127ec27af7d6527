package dev.lapse.cli.audit;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.text.Text;
import java.util.ArrayList;
import java.util.List;

/** Turns what was measured into likely causes. */
final class Diagnosis {
    /** A running sweeper keeps going while more than a quarter of its sample is dead; newer ones, more than a tenth. */
    private static final double SWEEPER_THRESHOLD = 0.25;

    /** A primary has left its promotion behind once it has expired this many times the ghosts that it now has. */
    private static final int BACKLOG_TURNOVER = 10;

    private final String name;
    private final List<Finding> findings = new ArrayList<>();

    private Diagnosis(String name) {
        this.name = name;
    }

    static List<Finding> of(Node node, Census census, long maxGhosts) {
        Diagnosis diagnosis = new Diagnosis(node.address.toString());
        if (node.isReplica()) {
            diagnosis.checkLink(node);
            diagnosis.checkClock(node);
            diagnosis.checkSetUp(node);
        } else {
            diagnosis.checkGhosts(node, census, maxGhosts);
        }
        return diagnosis.findings;
    }

    static List<Finding> ofFile(String name, Census census, long maxGhosts) {
        Diagnosis diagnosis = new Diagnosis(name);
        Figure ghosts = census.ghosts();
        Census.Breakdown breakdown = census.breakdown();
        if (ghosts != null && breakdown != null) {
            long lingering = ghosts.value()
                    - Math.round(
                            breakdown.tally().at(Horizon.DEAD_UP_TO_A_SECOND).count());
            if (lingering > maxGhosts) {
                diagnosis.blameSweeper(
                        census,
                        ghosts,
                        Text.count(lingering) + " had been dead for over a second. If a replica saved this file, a"
                                + " broken link would leave the same.");
            }
        }
        return diagnosis.findings;
    }

    /** A busy sweeper always has some work in hand. Ghosts linger only if they outnumber a second's removals. */
    static long toleratedGhosts(Node primary, long maxGhosts) {
        return Math.max(maxGhosts, primary.keysExpiredBetweenReadings());
    }

    private void checkLink(Node replica) {
        if (!replica.later.isLinkUp()) {
            add(Cause.REPLICATION_LAG, "The link to its primary is down.");
        } else if (replica.overdueBytes() > 0) {
            add(
                    Cause.REPLICATION_LAG,
                    "It lacks " + Text.size(replica.overdueBytes()) + " that its primary wrote over a second earlier.");
        }
    }

    private void checkClock(Node replica) {
        long skewMillis = replica.skewMillis();
        if (skewMillis != 0) {
            String effect = skewMillis > 0
                    ? "ahead of its primary's, so it reports held locks as free"
                    : "behind its primary's, so it shows expired keys until their deletes arrive";
            add(Cause.CLOCK_SKEW, "Its clock is " + Text.count(Math.abs(skewMillis)) + " ms " + effect + ".");
        }
    }

    private void checkSetUp(Node replica) {
        Info info = replica.later;
        if (info.text("expiry_mode").equals("redis-3.0") || Versions.servesExpiredValues(info.text("redis_version"))) {
            add(Cause.SERVES_EXPIRED_VALUES, "As a replica, " + info.product() + " answers GET for an expired key.");
        }
        if (replica.isWritableReplica()) {
            long tracked = info.number("slave_expires_tracked_keys");
            String own =
                    tracked == 0 ? "" : ", and tracks the deadlines of " + Text.count(tracked) + " keys of its own";
            add(Cause.WRITABLE_REPLICA, "It accepts writes" + own + ".");
        }
    }

    /** Ghosts are the primary's to remove, so they are judged there, wherever they were counted. */
    private void checkGhosts(Node primary, Census census, long maxGhosts) {
        Figure ghosts = census.ghosts();
        if (ghosts == null || ghosts.floor() <= toleratedGhosts(primary, maxGhosts)) {
            return;
        }
        Info info = primary.later;
        if (info.has("oldest_ghost_age_ms") && info.number("oldest_ghost_age_ms") < Survey.WATCH_MILLIS) {
            return;
        }
        String pace = "It removed " + Text.count(primary.keysExpiredBetweenReadings())
                + " in the second that it was watched.";
        if (wasPromoted(info) && info.number("expired_keys") < BACKLOG_TURNOVER * ghosts.value()) {
            add(Cause.PROMOTION_BACKLOG, "It was promoted from a replica. " + share(census, ghosts) + " " + pace);
        } else if (info.text("expiry_mode").equals("exact")) {
            // This mode does not sample, so long-lived keys hide nothing from it.
            add(Cause.SWEEPER_BEHIND, share(census, ghosts) + " " + pace);
        } else {
            blameSweeper(census, ghosts, pace);
        }
    }

    /** A second history also follows a restart from a snapshot, so there must have been a promoting command too. */
    private static boolean wasPromoted(Info info) {
        boolean secondHistory = !info.has("second_repl_offset") || info.number("second_repl_offset") > 0;
        return secondHistory && (info.has("cmdstat_slaveof") || info.has("cmdstat_replicaof") || info.isCluster());
    }

    private void blameSweeper(Census census, Figure ghosts, String detail) {
        boolean overlooked = ghosts.floor() <= SWEEPER_THRESHOLD * census.withDeadline();
        add(overlooked ? Cause.LONG_LIVED_TTLS : Cause.SWEEPER_BEHIND, share(census, ghosts) + " " + detail);
    }

    private static String share(Census census, Figure ghosts) {
        return Text.format(
                "%s%,d of %,d keys with a deadline are dead (%.1f%%).",
                ghosts.exact() ? "" : "About ",
                ghosts.value(),
                census.withDeadline(),
                100.0 * ghosts.value() / census.withDeadline());
    }

    private void add(Cause cause, String evidence) {
        findings.add(new Finding(cause, name, evidence));
    }
}
