package dev.lapse.console;

import dev.lapse.console.Exposition.Buckets;
import dev.lapse.console.Exposition.Gauge;
import dev.lapse.quorum.QuorumStatus;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A member's part of {@code /metrics}. Every series names the quorum, so that an alert on it outlasts a failover. */
record QuorumMetrics(Exposition page, QuorumStatus status) {
    private static final Buckets COMMIT_BUCKETS = new Buckets(
            TimeUnit.MICROSECONDS, List.of(1000, 2500, 5000, 10_000, 25_000, 50_000, 100_000, 250_000, 1_000_000));

    void add() {
        String[] quorum = labels();
        page.gauge("lapse_quorum_has_primary", "1 while this member is the primary, or in touch with it.")
                .set(status.primary() != null, quorum);
        page.gauge("lapse_quorum_spare_members", "How many more members can be lost before writes stop.")
                .set(status.spareMembers(), quorum);
        page.gauge("lapse_quorum_term", "The number of the latest election, whether or not anyone won it.")
                .set(status.term(), quorum);
        page.counter(
                "lapse_quorum_elections", "Changes of primary that this member has seen.", status.elections(), quorum);
        page.gauge("lapse_quorum_commit_index", "The last entry of the log that this member knows to be committed.")
                .set(status.commitIndex(), quorum);
        page.gauge(
                        "lapse_quorum_uncommitted_bytes",
                        "Writes that this member has run and a majority does not have yet.")
                .set(status.uncommittedBytes(), quorum);
        page.histogramInSeconds(
                "lapse_quorum_commit_seconds",
                "Time until a majority had an entry of this member's.",
                status.commitMicros(),
                COMMIT_BUCKETS,
                quorum);
        addMembers();
    }

    private void addMembers() {
        Gauge up = page.gauge("lapse_quorum_member_up", "1 if a member has been seen to commit in the last 3 seconds.");
        Gauge votes = page.gauge("lapse_quorum_member_votes", "1 if a member votes, and 0 while it is being added.");
        Gauge lag =
                page.gauge("lapse_quorum_member_lag_entries", "Committed entries that a member is not known to have.");
        for (QuorumStatus.Member member : status.members()) {
            String[] labels = labels("member", member.address().name());
            up.set(member.up(), labels);
            votes.set(member.votes(), labels);
            lag.set(member.lagEntries(), labels);
        }
    }

    private String[] labels(String... more) {
        return Stream.concat(
                        Stream.of("quorum", status.name(), "quorum_id", Objects.toString(status.id(), "")),
                        Stream.of(more))
                .toArray(String[]::new);
    }
}
