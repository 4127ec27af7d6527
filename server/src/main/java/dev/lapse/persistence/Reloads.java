package dev.lapse.persistence;

import dev.lapse.command.Options;
import dev.lapse.engine.Call;
import dev.lapse.engine.Engine;
import dev.lapse.engine.Obstacle;
import dev.lapse.engine.Suspension;
import dev.lapse.keyspace.Slice;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.folder.LogFolder;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.io.IOException;
import java.io.InputStream;

/** {@code DEBUG RELOAD} and {@code DEBUG LOADAOF}. They are for tests, and load in one go, holding up all clients. */
record Reloads(Engine engine, Storage storage) {
    private static final long SLICE_NANOS = 1_000_000_000;

    void dump(Call call) {
        Options options = new Options(call, 2);
        boolean saving = !options.take("NOSAVE");
        options.end();
        if (saving) {
            saveAndLoad(Suspension.of(call));
            return;
        }
        loadDump(storage::beforeDataIsReplaced);
        call.noEffect();
        call.reply().ok();
    }

    private void saveAndLoad(Suspension waiting) {
        storage.saver().save(failure -> {
            if (failure != null) {
                waiting.fail("ERR cannot save: " + DataException.reason(failure));
            } else if (storage.saver().unsavedChanges() > 0) {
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
        try (InputStream file = storage.files().disk().read(storage.files().dumpPath());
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
        AppendLog log = storage.log();
        log.flush();
        if (!log.isWhole() || log.failure() != null || storage.rewriter().isRunning()) {
            throw new ErrorReply("ERR the log is off, failing or being rewritten");
        }
        LogFolder folder = storage.files().log();
        call.noEffect();
        engine.keyspace().effects().restrict(0);
        try (Replay replay =
                new Replay(engine, folder, folder.paths(storage.rewriter().manifest()), true)) {
            boolean done = false;
            while (!done) {
                done = replay.advance(slice());
            }
        } catch (IOException e) {
            // Part of the data is gone, and no write may build on the rest.
            engine.timers().after(0, () -> {
                throw storage.explained(e);
            });
            engine.admission().set(Obstacle.LOADING, Storage.LOADING);
            throw new ErrorReply("ERR " + DataException.reason(e));
        }
        call.reply().ok();
    }

    private Slice slice() {
        return new Slice(engine.host().clock()).lasting(SLICE_NANOS);
    }
}
