package dev.lapse.replication.replica;

import dev.lapse.host.Disk;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.persistence.snapshot.SnapshotFile;
import dev.lapse.persistence.snapshot.SnapshotJob;
import dev.lapse.persistence.snapshot.SnapshotListener;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves the data that a much smaller snapshot is about to replace, as that of a primary which restarted empty. */
final class RescueCopy implements SnapshotListener {
    private static final Logger LOG = LoggerFactory.getLogger(RescueCopy.class);
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssSSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final Pattern NAME = Pattern.compile("before-resync-\\d{8}T\\d{9}Z\\.rdb");
    private static final int KEPT_COPIES = 3;
    private static final int RETRY_SECONDS = 5;

    private final Context context;
    private final long ownKeys;
    private final long incomingKeys;
    private @Nullable SnapshotJob job;
    private String path = "";
    private boolean settled;
    private long failedNanos;

    RescueCopy(Context context, long incomingKeys) {
        this.context = context;
        this.incomingKeys = incomingKeys;
        this.ownKeys = context.engine().keyspace().total(ReportedCounts::live);
        settled = context.persistence().disk() == null || 2 * incomingKeys >= ownKeys;
        if (!settled) {
            save();
        }
    }

    /** Whether the data may be replaced: the copy is saved, or none is called for. Asking repeats a failed save. */
    boolean isSettled() {
        if (!settled && job == null && context.secondsSince(failedNanos) >= RETRY_SECONDS) {
            save();
        }
        return settled;
    }

    void cancel() {
        if (job != null) {
            job.cancel();
        }
    }

    @Override
    public void starting(BiConsumer<String, String> aux) {}

    @Override
    public void finished(long bytes) {
        job = null;
        settled = true;
        LOG.warn(
                "The primary has {} live keys and this replica {}. Kept them in {} before following it.",
                incomingKeys,
                ownKeys,
                disk().describe(path));
        try {
            removeOldCopies();
        } catch (IOException e) {
            LOG.warn("Cannot remove the older before-resync files: {}", e.toString());
        }
    }

    @Override
    public void failed(IOException cause) {
        job = null;
        failedNanos = context.nanos();
        LOG.error(
                "Keeping this replica's data, because {} cannot be saved: {}", disk().describe(path), cause.toString());
    }

    private void save() {
        path = "before-resync-"
                + TIME.format(
                        Instant.ofEpochMilli(context.engine().host().clock().millis())) + ".rdb";
        job = context.persistence().snapshots().request(SnapshotFile.durable(disk(), path), this);
    }

    /** The new one stays whatever its name says, since the clock may have been set back. */
    private void removeOldCopies() throws IOException {
        List<String> others = disk().list("").stream()
                .filter(name -> NAME.matcher(name).matches() && !name.equals(path))
                .toList();
        for (String name : others.subList(0, Math.max(0, others.size() - (KEPT_COPIES - 1)))) {
            disk().delete(name);
        }
    }

    private Disk disk() {
        return Objects.requireNonNull(context.persistence().disk());
    }
}
