package dev.lapse.persistence;

import dev.lapse.command.Options;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.folder.LogFolder;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.io.IOException;
import java.io.InputStream;

/** {@code DEBUG RELOAD} and {@code DEBUG LOADAOF}. They are for tests, and load in one go, holding up all clients. */
record Reloads(Engine engine, DumpAndLog dumpAndLog) {
    private static final long SLICE_NANOS = 1_000_000_000;

    void dump(Call call) {
        Options options = new Options(call, 2);
        boolean saving = !options.take("NOSAVE");
        options.end();
        if (saving) {
            saveAndLoad(call.suspend());
            return;
        }
        loadDump(dumpAndLog::beforeDataIsReplaced);
        call.noEffect();
        call.reply().ok();
    }

    private void saveAndLoad(Suspension waiting) {
        dumpAndLog.saver().save(failure -> {
            if (failure != null) {
                waiting.fail("ERR cannot save: " + DataException.reason(failure));
            } else if (dumpAndLog.saver().unsavedChanges() > 0) {
                waiting.fail("ERR the data changed while it was being saved, so it was not reloaded");
            } else {
                try {
                    loadDump(() -> {});
                    waiting.resume(Reply::ok);
                } catch (ErrorReply refusal) {
                    waiting.fail(refusal.text());
                }
            }
        });
    }

    private void loadDump(Runnable beforeInstall) {
        try (InputStream file =
                        dumpAndLog.files().disk().read(dumpAndLog.files().dumpPath());
                SnapshotLoader loader = new SnapshotLoader(engine, file, beforeInstall)) {
            boolean whole = false;
            while (!whole) {
                whole = loader.advance(slice());
            }
            loader.install();
        } catch (IOException e) {
            throw new ErrorReply("ERR Error trying to load the RDB dump: " + DataException.reason(e));
        }
    }

    void log(Call call) {
        AppendLog log = dumpAndLog.log();
        log.flush();
        if (!log.isWhole() || log.failure() != null || dumpAndLog.rewriter().isRunning()) {
            throw new ErrorReply("ERR the log is off, failing or being rewritten");
        }
        LogFolder folder = dumpAndLog.files().log();
        call.noEffect();
        engine.keyspace().journal().restrict(0);
        try (Replay replay =
                new Replay(engine, folder, folder.paths(dumpAndLog.rewriter().manifest()), true)) {
            boolean done = false;
            while (!done) {
                done = replay.advance(slice());
            }
        } catch (IOException e) {
            // Part of the data is gone, and no write may build on the rest.
            engine.timers().after(0, () -> {
                throw dumpAndLog.explained(e);
            });
            engine.obstacles().set(Obstacle.LOADING, DumpAndLog.LOADING);
            throw new ErrorReply("ERR " + DataException.reason(e));
        }
        call.reply().ok();
    }

    private TimeSlice slice() {
        return new TimeSlice(engine.host().clock()).lasting(SLICE_NANOS);
    }
}
