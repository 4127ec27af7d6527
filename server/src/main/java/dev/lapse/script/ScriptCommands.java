package dev.lapse.script;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.script.lua.ScriptFlag;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code EVAL}, {@code EVALSHA} and {@code SCRIPT}. */
record ScriptCommands(ScriptCache cache, ScriptRunner runner) {

    void declare(Family family) {
        ScriptRunner.declare(family, "eval", "script", "Runs a Lua script", this::eval, ScriptCommands::sourceFlags);
        ScriptRunner.declare(family, "evalsha", "sha1", "Runs a cached Lua script", this::evalSha, this::cachedFlags);
        Family script = family.container("script", "Manages the cache of Lua scripts.");
        script.add("load script", "Caches a script and returns its SHA-1 digest.", this::load)
                .with(Flag.NOSCRIPT, Flag.STALE);
        script.add("exists sha1 [sha1 ...]", "Tells which scripts are cached.", this::exists)
                .with(Flag.NOSCRIPT);
        script.add("show sha1", "Returns the source of a cached script.", this::show)
                .with(Flag.NOSCRIPT);
        script.add("flush [ASYNC|SYNC]", "Empties the cache.", this::flush).with(Flag.NOSCRIPT);
        script.add("kill", "Ends a slow script that has not written.", call -> runner.kill(call, false))
                .with(Flag.NOSCRIPT, Flag.ALLOW_BUSY);
        script.add("debug NO", "Confirms that scripts run without a debugger.", ScriptCommands::debug)
                .with(Flag.NOSCRIPT);
    }

    private static @Nullable Set<ScriptFlag> sourceFlags(Request request) {
        try {
            return Shebang.scriptFlags(request.word(1));
        } catch (ErrorReply reportedWhenTheCommandRuns) {
            return null;
        }
    }

    private @Nullable Set<ScriptFlag> cachedFlags(Request request) {
        ScriptCache.Script script = cache.find(request.word(1));
        return script == null ? null : script.program().flags();
    }

    private void eval(Call call) {
        int keyCount = ScriptRunner.checkedKeyCount(call, call.integer(2));
        runner.run(call, cache.add(call.arg(1), false).program(), keyCount);
    }

    private void evalSha(Call call) {
        if (call.arg(1).length() != ScriptCache.DIGEST_LENGTH) {
            throw noScript();
        }
        int keyCount = ScriptRunner.checkedKeyCount(call, call.integer(2));
        runner.run(call, cached(call.arg(1)).program(), keyCount);
    }

    private ScriptCache.Script cached(Bytes digest) {
        ScriptCache.Script script = cache.find(digest);
        if (script == null) {
            throw noScript();
        }
        return script;
    }

    private static ErrorReply noScript() {
        return new ErrorReply("NOSCRIPT No matching script. Please use EVAL.");
    }

    private void load(Call call) {
        call.reply().bulk(cache.add(call.arg(2), true).digest());
    }

    private void exists(Call call) {
        call.reply().array(call.count() - 2L);
        call.args(2).forEach(digest -> call.reply().integer(cache.contains(digest)));
    }

    private void show(Call call) {
        call.reply().bulk(cached(call.arg(2)).source());
    }

    private void flush(Call call) {
        if (!hasValidFlushMode(call)) {
            throw new ErrorReply("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
        }
        cache.flush();
        call.reply().ok();
    }

    /** Both modes mean the same here: dropping an interpreter is quick. */
    static boolean hasValidFlushMode(Call call) {
        return call.count() == 2
                || (call.count() == 3 && (call.arg(2).is("SYNC") || call.arg(2).is("ASYNC")));
    }

    private static void debug(Call call) {
        if (call.arg(2).is("YES") || call.arg(2).is("SYNC")) {
            throw new ErrorReply("ERR Lapse has no Lua debugger");
        }
        if (!call.arg(2).is("NO")) {
            throw new ErrorReply("ERR Use SCRIPT DEBUG YES/SYNC/NO");
        }
        call.reply().ok();
    }
}
