package dev.lapse.replication.replica;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.lapse.config.ReplicationSettings;
import dev.lapse.replication.replica.Staleness.Mark;
import dev.lapse.replication.stream.Context;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Asks the primary how far its stream has got, and turns the answers into marks for {@link Staleness}.
 *
 * <p>Where no offset is to be had, a link counts as current for as long as the primary's pings keep coming on it.
 */
final class OffsetSampler {
    private static final long PERIOD_MILLIS = 1000;
    private static final long SHORTEST_PERIOD_MILLIS = 100;
    private static final int PERIOD_WHILE_DENIED_SECONDS = 60;
    private static final Pattern PASSING_REFUSAL = Pattern.compile("-(LOADING|BUSY|MASTERDOWN).*");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

    private final Context context;
    private final Peer link;
    private final Staleness staleness;
    private long askedNanos;
    private long deniedNanos;
    private @Nullable String denial;
    private boolean following;
    private boolean wanted = true;

    OffsetSampler(Context context, Peer link, Staleness staleness) {
        this.context = context;
        this.link = link;
        this.staleness = staleness;
    }

    /** From here on, what arrives on the link is the stream. */
    void linkCameUp() {
        following = true;
        wanted = true;
    }

    void askIfDue(SideChannel channel) {
        if (!wanted && !isDue()) {
            return;
        }
        wanted = false;
        askedNanos = context.nanos();
        String standing = denial;
        if (standing != null && context.secondsSince(deniedNanos) < PERIOD_WHILE_DENIED_SECONDS) {
            channel.ask(reply -> takeSignOfLife(reply, standing), "PING");
        } else {
            channel.ask(this::takeInfo, "INFO", "replication");
        }
    }

    void turnedAway(String error) {
        takeSignOfLife(error, "the primary answered a second connection with " + error);
    }

    /** Down a chain each answer is already old, and asking by its age keeps the periods from adding up. */
    private boolean isDue() {
        boolean aging = staleness.millis() >= PERIOD_MILLIS && !staleness.isStale() && !staleness.isCatchingUp();
        return context.nanos() - askedNanos >= MILLISECONDS.toNanos(aging ? SHORTEST_PERIOD_MILLIS : PERIOD_MILLIS);
    }

    private void takeInfo(String reply) {
        Map<String, String> info = fieldsOf(reply);
        if (number(info, "master_repl_offset") >= 0) {
            denial = null;
            takeOffset(info);
            return;
        }
        String reason = "the primary answered INFO with " + (reply.startsWith("-") ? reply : "no offset");
        if (!PASSING_REFUSAL.matcher(reply).matches()) {
            denial = reason;
            deniedNanos = askedNanos;
        }
        takeSignOfLife(reply, reason);
    }

    private void takeOffset(Map<String, String> info) {
        long ageMillis = 0;
        String caveat = null;
        if ("slave".equals(info.get("role"))) {
            ageMillis = number(info, "replica_staleness_ms");
            caveat = info.get("replica_staleness_inferred");
            if (ageMillis < 0) {
                long silentSeconds = number(info, "master_last_io_seconds_ago");
                if (silentSeconds < 0) {
                    staleness.blame("the primary is a replica, and its own link is down");
                    return;
                }
                ageMillis = silentSeconds > pingSeconds() ? SECONDS.toMillis(silentSeconds) : 0;
                caveat = "the primary is a replica that does not report its staleness";
            }
        }
        staleness.expect(new Mark(
                info.get("master_replid"),
                number(info, "master_repl_offset"),
                askedNanos - MILLISECONDS.toNanos(Math.min(ageMillis, Staleness.NEVER_MILLIS)),
                caveat,
                ageMillis > 2 * PERIOD_MILLIS ? "the primary is a replica, and is behind its own" : null));
    }

    private void takeSignOfLife(String reply, String caveat) {
        if (PASSING_REFUSAL.matcher(reply).matches()) {
            staleness.blame("the primary answers with " + reply);
        } else if (following) {
            boolean overdue = context.secondsSince(link.heardNanos()) > pingSeconds();
            staleness.expect(new Mark(
                    null,
                    context.history().offset() + link.input().unreadBytes(),
                    overdue ? link.heardNanos() : askedNanos,
                    caveat,
                    overdue ? "the primary's pings have stopped coming" : null));
        }
    }

    /** The primary's own setting cannot be had, and a group usually shares it. Pings are up to a second late. */
    private long pingSeconds() {
        return context.setting(ReplicationSettings.REPL_PING_REPLICA_PERIOD) + 1L;
    }

    private static Map<String, String> fieldsOf(String info) {
        Map<String, String> fields = new HashMap<>();
        info.lines()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2)
                .forEach(parts -> fields.put(parts[0], parts[1]));
        return fields;
    }

    /** -1 if it is absent or negative. */
    private static long number(Map<String, String> info, String field) {
        String value = info.getOrDefault(field, "");
        return NUMBER.matcher(value).matches() ? Long.parseLong(value) : -1;
    }
}
