package dev.lapse.script;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.host.Clock;
import dev.lapse.rdb.DumpPayload;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import dev.lapse.script.Libraries.Library;
import dev.lapse.script.Libraries.Policy;
import dev.lapse.script.lua.LuaFunction;
import dev.lapse.script.lua.ScriptFlag;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code FCALL} and {@code FUNCTION}. */
record FunctionCommands(Libraries libraries, ScriptRunner runner) {
    private static final String ENGINE = "LUA";
    private static final long LOAD_TIMEOUT_NANOS = 500_000_000;

    void declare(Family family) {
        ScriptRunner.declare(family, "fcall", "function", "Calls a function", this::call, this::flags);
        Family function = family.container("function", "Manages libraries of Lua functions.");
        function.writes("load [REPLACE] code", "Adds a library and returns its name.", this::load)
                .with(Flag.NOSCRIPT);
        function.removes("delete library", "Removes a library.", this::delete).with(Flag.NOSCRIPT);
        function.removes("flush [ASYNC|SYNC]", "Removes every library.", this::flush)
                .with(Flag.NOSCRIPT);
        function.add("list [LIBRARYNAME pattern] [WITHCODE]", "Describes the libraries.", this::list)
                .with(Flag.NOSCRIPT);
        function.add("dump", "Returns every library in one payload.", this::dump)
                .with(Flag.NOSCRIPT);
        function.writes("restore payload [FLUSH|APPEND|REPLACE]", "Adds a payload's libraries.", this::restore)
                .with(Flag.NOSCRIPT);
        function.add("stats", "Shows the running function and counts the libraries.", this::stats)
                .with(Flag.NOSCRIPT, Flag.ALLOW_BUSY);
        function.add("kill", "Ends a slow function that has not written.", call -> runner.kill(call, true))
                .with(Flag.NOSCRIPT, Flag.ALLOW_BUSY);
    }

    private @Nullable Set<ScriptFlag> flags(Request request) {
        Program program = libraries.function(request.word(1));
        return program == null ? null : program.flags();
    }

    private void call(Call call) {
        Program program = libraries.function(call.arg(1));
        if (program == null) {
            throw new ErrorReply("ERR Function not found");
        }
        long keyCount = call.integer(2, Long.MIN_VALUE, Long.MAX_VALUE, "ERR Bad number of keys provided");
        runner.run(call, program, ScriptRunner.checkedKeyCount(call, keyCount));
    }

    private void load(Call call) {
        List<Bytes> options = call.args(2, call.count() - 1);
        for (Bytes option : options) {
            if (!option.is("REPLACE")) {
                throw new ErrorReply("ERR Unknown option given: " + option);
            }
        }
        Bytes source = call.arg(call.count() - 1);
        String name = Shebang.libraryName(source);
        if (options.isEmpty() && libraries.has(name)) {
            throw new ErrorReply("ERR Library '" + name + "' already exists");
        }
        libraries.add(List.of(source), Policy.REPLACE, () -> loadTimeout(call));
        call.keyspace().countChange();
        call.reply().bulk(name);
    }

    /** A library that loaded on the primary has to load here, however slow this machine is. */
    private static Supplier<@Nullable String> loadTimeout(Call call) {
        Clock clock = call.engine().host().clock();
        long startNanos = clock.nanos();
        boolean timed = !ScriptRules.isReplay(call.client());
        return () -> timed && clock.nanos() - startNanos > LOAD_TIMEOUT_NANOS ? "ERR FUNCTION LOAD timeout" : null;
    }

    private void delete(Call call) {
        libraries.delete(call.arg(2).toString());
        changed(call);
    }

    private void flush(Call call) {
        Options.requireAtMost(call, 3);
        if (!ScriptCommands.hasValidFlushMode(call)) {
            throw new ErrorReply("ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
        }
        libraries.flush();
        changed(call);
    }

    private static void changed(Call call) {
        call.keyspace().countChange();
        call.reply().ok();
    }

    private void dump(Call call) {
        call.reply().bulk(DumpPayload.ofFunctions(libraries.sources()));
    }

    private void restore(Call call) {
        Options.requireAtMost(call, 4);
        Policy policy = call.count() == 4 ? policy(call) : Policy.APPEND;
        List<Bytes> sources = sourcesIn(call);
        libraries.add(sources, policy, () -> loadTimeout(call));
        // The client's payload may bear a version that an older replica refuses.
        call.effect("FUNCTION")
                .add("RESTORE")
                .add(DumpPayload.ofFunctions(sources))
                .add(policy.name());
        changed(call);
    }

    private static Policy policy(Call call) {
        return new Options(call, 3)
                .takeOneOf(Policy.values())
                .orElseThrow(() -> new ErrorReply(
                        "ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE."));
    }

    private static List<Bytes> sourcesIn(Call call) {
        if (!DumpPayload.isSealed(call.arg(2))) {
            throw new ErrorReply("ERR DUMP payload version or checksum are wrong");
        }
        try {
            return DumpPayload.functions(
                    call.arg(2),
                    call.maxStringBytes(),
                    call.keyspace().memory().chunks().guard());
        } catch (RdbFormatException damaged) {
            throw new ErrorReply("ERR " + damaged.getMessage());
        }
    }

    private void list(Call call) {
        boolean withCode = false;
        Bytes pattern = null;
        for (int i = 2; i < call.count(); i++) {
            if (!withCode && call.arg(i).is("WITHCODE")) {
                withCode = true;
            } else if (pattern != null || !call.arg(i).is("LIBRARYNAME")) {
                throw new ErrorReply("ERR Unknown argument " + call.arg(i));
            } else if (++i == call.count()) {
                throw new ErrorReply("ERR library name argument was not given");
            } else {
                pattern = lowerCase(call.arg(i).toString());
            }
        }
        int mark = call.reply().beginArray();
        int count = 0;
        for (Library library : libraries.all()) {
            if (pattern == null || Glob.matches(pattern, lowerCase(library.name()))) {
                describe(library, withCode, call.reply());
                count++;
            }
        }
        call.reply().endArray(mark, count);
    }

    private static Bytes lowerCase(String text) {
        return Bytes.of(text.toLowerCase(Locale.ROOT));
    }

    private static void describe(Library library, boolean withCode, Reply reply) {
        reply.map(withCode ? 4 : 3).bulk("library_name").bulk(library.name());
        reply.bulk("engine").bulk(ENGINE);
        reply.bulk("functions").array(library.functions().size());
        for (LuaFunction function : library.functions()) {
            reply.map(3).bulk("name").bulk(function.name());
            reply.bulk("description").bulk(function.description());
            reply.bulk("flags").set(function.flags().size());
            function.flags().forEach(flag -> reply.status(flag.label()));
        }
        if (withCode) {
            reply.bulk("library_code").bulk(library.source());
        }
    }

    private void stats(Call call) {
        ScriptRun running = runner.running();
        Reply reply = call.reply().map(2).bulk("running_script");
        if (running == null) {
            reply.nil();
        } else {
            running.requireKind(true);
            reply.map(3).bulk("name").bulk(running.name());
            reply.bulk("command").bulks(running.request());
            reply.bulk("duration_ms")
                    .integer(running.elapsedMillis(call.engine().host().clock().nanos()));
        }
        reply.bulk("engines").map(1).bulk(ENGINE).map(2);
        reply.bulk("libraries_count").integer(libraries.all().size());
        reply.bulk("functions_count").integer(libraries.functionCount());
    }
}
