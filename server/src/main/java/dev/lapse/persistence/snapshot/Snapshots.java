package dev.lapse.persistence.snapshot;

import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.memory.SnapshotLoad;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.report.Version;
import dev.lapse.loop.TimeSlice;
import dev.lapse.rdb.RdbWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Takes point-in-time snapshots while clients are served: one at a time, in the order of their requests. */
public final class Snapshots implements SnapshotLoad {
    /** The second in which a snapshot was begun, by the clock that dates this machine's files. */
    public static final String FILE_TIME_AUX = "lapse-file-time";

    private static final long WINDING_UP_NANOS = 10_000_000;
    private static final long AWAITING_COMMIT_NANOS = 1_000_000;

    private final Engine engine;
    private final Spools spools;
    private final Queue<SnapshotJob> jobs = new ArrayDeque<>();
    private final Executor lane;
    /** The journal's position when the first one started, and whether its pipe has had everything. */
    private long position;

    private boolean firstIsWritten;
    private boolean closingFirst;

    public Snapshots(Engine engine, Spools spools) {
        this.engine = engine;
        this.spools = spools;
        this.lane = engine.host().workers().lane("snapshot");
        engine.budget().countSnapshots(this);
        engine.chores().add(this::work);
    }

    /** The snapshot starts between commands, once those before it are done. The listener is not called from here. */
    public SnapshotJob request(SnapshotTarget target, SnapshotListener listener) {
        SnapshotPipe pipe =
                new SnapshotPipe(target, spools.create(), lane, engine.host().workers());
        SnapshotJob job = new SnapshotJob(engine.keyspace(), pipe, listener);
        jobs.add(job);
        // The request may come after this chore has had its slice of the turn.
        engine.host().workers().wake();
        return job;
    }

    public boolean isBusy() {
        return !jobs.isEmpty();
    }

    @Override
    public boolean isRunning() {
        return !jobs.isEmpty() && !jobs.element().pipe().hasFailed();
    }

    @Override
    public long queuedBytes() {
        return jobs.isEmpty() ? 0 : jobs.element().pipe().queuedBytes();
    }

    @Override
    public boolean isBackedUp() {
        return !jobs.isEmpty() && jobs.element().isBackedUp();
    }

    public void cancelAll() {
        jobs.forEach(SnapshotJob::cancel);
    }

    /** For a server that is closing. No listener hears of it. */
    public void abandon() {
        cancelAll();
        if (!jobs.isEmpty() && !closingFirst) {
            jobs.element().pipe().close(outcome -> {});
        }
        jobs.clear();
    }

    public void describe(Info.Fields fields) {
        SnapshotJob job = jobs.peek();
        long saved = job == null ? 0 : job.savedKeys();
        long total = job == null ? 0 : job.totalKeys();
        fields.add("current_fork_perc", total == 0 ? 0 : 100.0 * saved / total, 2)
                .add("current_save_keys_processed", saved)
                .add("current_save_keys_total", total);
    }

    private long work(TimeSlice slice) {
        SnapshotJob job = jobs.peek();
        if (job == null) {
            return TimeSlice.IDLE;
        }
        job.checkProgress(
                engine.pause().isFor(Pause.Reason.SNAPSHOT),
                engine.host().clock().nanos());
        if (closingFirst) {
            return TimeSlice.IDLE;
        }
        if (!job.hasStarted() && !job.pipe().hasFailed()) {
            if (engine.keyspace().isSnapshotting()) {
                return engine.keyspace().tidy(slice) ? 0 : WINDING_UP_NANOS;
            }
            if (engine.keyspace().isMerging()) {
                return WINDING_UP_NANOS;
            }
            start(job);
        }

        try {
            spools.requireRoom();
        } catch (IOException e) {
            job.pipe().fail(e);
        }
        firstIsWritten = firstIsWritten || job.advance(slice);
        if (!firstIsWritten) {
            return job.pipe().isFull() ? TimeSlice.IDLE : 0;
        }
        // Like a reply, it must not show what may be undone.
        if (!job.pipe().hasFailed() && !engine.commitPoint().isSafeAt(position)) {
            return AWAITING_COMMIT_NANOS;
        }
        closingFirst = true;
        job.pipe().close(failure -> finish(job, failure));
        return TimeSlice.IDLE;
    }

    private void start(SnapshotJob job) {
        Map<String, String> aux = new LinkedHashMap<>();
        aux.put("redis-ver", Version.REDIS);
        aux.put("redis-bits", "64");
        aux.put("lapse-ver", Version.LAPSE);
        // Deadlines are judged against the first, and files against the second. On a replica they can differ.
        aux.put("ctime", String.valueOf(engine.keyspace().timeline().millis() / 1000));
        aux.put(FILE_TIME_AUX, String.valueOf(engine.host().clock().millis() / 1000));
        aux.put("used-mem", String.valueOf(engine.keyspace().memory().usedBytes()));
        try {
            job.listener().starting(aux::put);
        } catch (IOException e) {
            job.pipe().fail(e);
            return;
        }
        position = engine.keyspace().journal().position();
        RdbWriter writer = job.start(engine.config());
        aux.forEach(writer::aux);
        engine.functionLibraries().sources().forEach(writer::function);
        job.addSizes(writer);
    }

    private void finish(SnapshotJob job, @Nullable IOException failure) {
        if (jobs.remove(job)) {
            firstIsWritten = false;
            closingFirst = false;
            if (failure == null) {
                job.listener().finished(job.pipe().sentBytes() + Long.BYTES);
            } else {
                job.listener().failed(failure);
            }
        }
    }
}
