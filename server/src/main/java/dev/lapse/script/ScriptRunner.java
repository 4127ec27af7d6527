package dev.lapse.script;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.lua.Heap;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.script.lua.ScriptFailure;
import dev.lapse.script.lua.ScriptFlag;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What {@code EVAL} and {@code FCALL} share: their shape, and the one script that may be running. */
final class ScriptRunner {
    private static final int FIRST_KEY = 3;

    private @Nullable Client standIn;
    private @Nullable ScriptRun running;

    /** Declares a command that runs a script, and its {@code _RO} twin. The function finds a request's script flags. */
    static void declare(
            Family family,
            String name,
            String operand,
            String summary,
            Consumer<Call> handler,
            Function<Request, @Nullable Set<ScriptFlag>> flagsOf) {
        String syntax = " " + operand + " numkeys [key ...] [arg ...]";
        Command writing = family.add(name + syntax, summary + ".", handler)
                .with(Flag.MAY_REPLICATE)
                .countedKeys(2, KeyUse.UPDATE);
        Command reading = family.reads(name + "_ro" + syntax, summary + ", and lets it only read.", handler)
                .countedKeys(2, KeyUse.READ);
        for (Command command : new Command[] {writing, reading}) {
            command.with(Flag.NOSCRIPT, Flag.STALE, Flag.SKIP_MONITOR, Flag.COMPOUND)
                    .flagsBy(request -> ScriptRules.commandFlags(command.flags(), flagsOf.apply(request)));
        }
    }

    static int checkedKeyCount(Call call, long count) {
        if (count > call.count() - FIRST_KEY) {
            throw new ErrorReply("ERR Number of keys can't be greater than number of args");
        }
        if (count < 0) {
            throw new ErrorReply("ERR Number of keys can't be negative");
        }
        return (int) count;
    }

    void run(Call call, Program program, int keyCount) {
        ScriptRules rules = new ScriptRules(call, program);
        rules.checkStart();
        if (standIn == null) {
            standIn = call.engine().clients().create(Client.Kind.SCRIPT, null);
        }
        call.noEffect();
        ScriptRun run = new ScriptRun(call, program, rules, standIn);
        running = run;
        try {
            int firstArgument = FIRST_KEY + keyCount;
            ScriptFailure failure = program.interpreter()
                    .run(
                            program.target(),
                            call.args(FIRST_KEY, firstArgument),
                            call.args(firstArgument),
                            run,
                            call.reply());
            if (failure != null) {
                fail(call, failure);
            }
        } finally {
            running = null;
            run.end();
        }
    }

    /** An {@code ErrorReply} would not do: the text need not be UTF-8, and a command may have counted it already. */
    private static void fail(Call call, ScriptFailure failure) {
        if (failure.text().startsWith(Bytes.of(Heap.OUT_OF_MEMORY))) {
            call.engine().wholeUnits().noteRefusal();
        }
        failure.writeTo(call.reply());
        call.markFailed();
        if (!failure.counted()) {
            call.engine().stats().countError(failure.text().toString());
        }
    }

    @Nullable
    ScriptRun running() {
        return running;
    }

    void kill(Call call, boolean function) {
        if (running == null) {
            throw new ErrorReply("NOTBUSY No scripts in execution right now.");
        }
        running.kill(function);
        call.reply().ok();
    }
}
