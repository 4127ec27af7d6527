package dev.lapse.cli.audit;

import java.util.Locale;

/** Why counts or reads are wrong, and what to do about it. */
enum Cause {
    REPLICATION_LAG(
            "Replication lag",
            "A replica drops a key only when the primary's delete arrives. Repair the link, or look for a slow command"
                    + " on the replica or a saturated network. Until then decide nothing from this replica."),
    LONG_LIVED_TTLS(
            "Ghosts hidden among long-lived TTLs",
            "The primary's sweeper samples keys at random and rests when few of a sample are dead. On the primary, raise"
                    + " active-expire-effort and hz; on a replica those settings do nothing. Better, keep short-lived"
                    + " keys in a database of their own, or use Lapse's exact mode."),
    SWEEPER_BEHIND(
            "The sweeper is stopped or cannot keep up",
            "Check that nobody ran DEBUG SET-ACTIVE-EXPIRE 0 or CLIENT PAUSE on the primary. If many keys expire at"
                    + " once, spread their TTLs, and raise active-expire-effort on the primary."),
    SERVES_EXPIRED_VALUES(
            "A version that serves expired values",
            "Upgrade the replica to Redis 3.2 or later; on Lapse, change expiry-mode. Until then read from the primary,"
                    + " or put the deadline in the value and let the reader check it."),
    CLOCK_SKEW(
            "Clock skew",
            "Synchronise both machines with NTP. A replica judges deadlines by its own clock, unless it is Lapse in"
                    + " exact mode."),
    WRITABLE_REPLICA(
            "A writable replica",
            "Set replica-read-only yes and write to the primary. A replica's own keys are counted by it alone and are"
                    + " lost in a full resync."),
    PROMOTION_BACKLOG(
            "A backlog after promotion",
            "The new primary is working off the ghosts that it inherited, so expect deletes and falling counts. To"
                    + " hurry it, raise active-expire-effort on it, or audit with --scan-primary.");

    final String title;
    final String remedy;

    Cause(String title, String remedy) {
        this.title = title;
        this.remedy = remedy;
    }

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
