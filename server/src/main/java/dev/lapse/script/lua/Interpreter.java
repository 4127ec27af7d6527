package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.Function;
import dev.lapse.lua.Halt;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Machine;
import dev.lapse.lua.Values;
import dev.lapse.lua.compiler.Compiler;
import dev.lapse.lua.library.Library;
import dev.lapse.lua.library.StandardLibraries;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One Lua machine with the server's API. It runs one script at a time, and all that scripts share is read-only. */
public final class Interpreter {
    private static final LuaString KEYS = LuaString.of("KEYS");
    private static final LuaString ARGV = LuaString.of("ARGV");
    private static final ScriptFailure NO_MEMORY = new ScriptFailure(Bytes.of(Heap.OUT_OF_MEMORY), false);

    /** A function whose memory counts until it is released. */
    public record Handle(Function function, int serial) {}

    /** What to run: a compiled script, which finds its input in globals, or a library's function. */
    public record Target(Handle handle, String name, boolean isFunction) {}

    private final Machine machine;
    private final Heap heap;
    private final Map<Handle, Object> kept = new HashMap<>();
    private final ServerApi serverApi = new ServerApi();
    private final Registrations registrations = new Registrations(this);
    private final StandardLibraries libraries;
    private final ResultWriter results;
    private final LuaTable globals;
    private final LuaTable loadingGlobals;
    private int handles;

    /**
     * The predicate is asked before its memory grows to a size, and is told when that has shrunk. The clock gives seconds.
     *
     * @throws Halt if there is no memory even for an idle one
     */
    public Interpreter(long memoryLimitBytes, LongPredicate mayHold, RandomGenerator seeds, DoubleSupplier clock) {
        machine = new Machine(memoryLimitBytes, mayHold);
        heap = machine.heap();
        results = new ResultWriter(heap);
        Library all = new Library(heap, machine.globals());
        Library loading = new Library(heap);
        libraries = new StandardLibraries(machine, all, seeds, clock);
        Library api = new Library(heap);
        serverApi.defineIn(api);
        for (String name : List.of("redis", "server")) {
            all.table().set(name, api.finish());
            Library loadingApi = new Library(heap);
            ServerApi.defineCommonIn(loadingApi);
            ServerApi.define(loadingApi, "register_function", arguments -> registrations.register(arguments, name));
            loading.table().set(name, strict(loadingApi));
        }
        // With their places taken now, setting these two allocates nothing.
        all.table().set(KEYS, true);
        all.table().set(ARGV, true);
        globals = strict(all);
        loadingGlobals = strict(loading);
        forgetInput();
        machine.keep(kept.values());
        machine.keep(List.of(globals, loadingGlobals));
        machine.end();
    }

    /** A table in which a name that is missing is an error. */
    private LuaTable strict(Library library) {
        Library metatable = new Library(heap);
        metatable.define("__index", arguments -> {
            Object name = arguments.get(2);
            throw new LuaError(
                    heap.concatenate(
                            LuaString.of("Script attempted to access nonexistent global variable '"),
                            Values.isText(name) ? heap.text(name) : LuaString.of(Values.describe(name)),
                            LuaString.of("'")),
                    1);
        });
        library.table().setMetatable(metatable.finish());
        return library.finish();
    }

    public Handle compile(Bytes source) {
        try {
            return keep(compile(source, "@user_script", "ERR Error compiling script (new function): "));
        } finally {
            machine.end();
        }
    }

    private Function compile(Bytes source, String chunkName, String errorPrefix) {
        try {
            return Compiler.compile(heap, source, LuaString.of(chunkName));
        } catch (LuaError refusal) {
            throw new ErrorReply(errorPrefix + refusal.message());
        } catch (Halt halt) {
            throw new ErrorReply(halt.error());
        }
    }

    /** Runs a library's code and returns what it registered. {@code interruption} is as {@link ScriptHost#poll}. */
    public List<LuaFunction> loadLibrary(Bytes source, Supplier<@Nullable String> interruption) {
        try {
            Function code = compile(source, "@user_function", "ERR Error compiling function: ");
            machine.useGlobals(loadingGlobals);
            registrations.open();
            machine.begin(interruption);
            if (machine.tryToCall(code) instanceof Machine.Failure failure) {
                throw notRegistered(
                        ScriptFailure.of(heap, failure.error()).text().toString());
            }
            return registrations.take();
        } catch (Halt halt) {
            throw notRegistered(halt.error());
        } finally {
            registrations.take().forEach(abandoned -> release(abandoned.handle()));
            machine.useGlobals(globals);
            machine.end();
        }
    }

    private static ErrorReply notRegistered(String error) {
        return new ErrorReply("ERR Error registering functions: " + error);
    }

    private Handle keep(Function function) {
        return keep(function, function);
    }

    /** The holder is all whose memory counts with the function, and leads to it. */
    Handle keep(Function function, Object holder) {
        Handle handle = new Handle(function, handles++);
        kept.put(handle, holder);
        return handle;
    }

    public void release(Handle handle) {
        kept.remove(handle);
    }

    /** Runs a script and writes its result. If the result is an error, that is returned and nothing is written. */
    public @Nullable ScriptFailure run(
            Target target, List<Bytes> keys, List<Bytes> arguments, ScriptHost host, Reply reply) {
        serverApi.begin(host);
        libraries.reset();
        Arguments server = machine.begin(serverApi::poll);
        try {
            Object result;
            try {
                result = Values.first(call(target, list(keys), list(arguments)));
            } catch (LuaError error) {
                return located(target, ScriptFailure.of(heap, machine.recover(error)));
            }
            server.pin(result);
            return results.write(result, reply, serverApi.usesResp3());
        } catch (Halt halt) {
            return located(target, new ScriptFailure(Bytes.of(halt.error()), false));
        } catch (OutOfMemoryError error) {
            // G1 can lack room in one piece for a long string that the budget allowed. Only the script is lost by that.
            if (serverApi.isInServer()) {
                throw error;
            }
            return NO_MEMORY;
        } finally {
            serverApi.end();
            forgetInput();
            machine.end();
        }
    }

    private Object call(Target target, LuaTable keys, LuaTable arguments) {
        if (target.isFunction()) {
            return machine.call(target.handle().function(), keys, arguments);
        }
        globals.setThoughFrozen(KEYS, keys);
        globals.setThoughFrozen(ARGV, arguments);
        return machine.call(target.handle().function());
    }

    private void forgetInput() {
        globals.setThoughFrozen(KEYS, Values.NIL);
        globals.setThoughFrozen(ARGV, Values.NIL);
    }

    private LuaTable list(List<Bytes> values) {
        LuaTable table = heap.table(values.size(), 0);
        for (int i = 0; i < values.size(); i++) {
            table.set(i + 1, heap.string(values.get(i)));
        }
        return table;
    }

    private ScriptFailure located(Target target, ScriptFailure failure) {
        String where = machine.where();
        if (where == null) {
            return failure;
        }
        Buffer text = new Buffer().put(failure.text()).put(" script: " + target.name() + ", on " + where + ".");
        return new ScriptFailure(text.view(), failure.counted());
    }

    /** Gives back the memory of what was released. It takes as long as the rest is large. */
    public void trim() {
        heap.trim();
    }

    public long usedBytes() {
        return heap.usedBytes();
    }
}
