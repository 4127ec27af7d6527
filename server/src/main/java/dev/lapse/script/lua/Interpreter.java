package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import party.iroiro.luajava.lua51.Lua51;
import party.iroiro.luajava.lua51.Lua51Natives;

/** One sandboxed Lua state, which holds native memory until it is closed. It runs one script at a time. */
public final class Interpreter implements AutoCloseable {
    public static final String OUT_OF_MEMORY = "OOM Script needs more memory than the server has left";

    private static final int MAX_SOURCE_BYTES = 32 << 20;
    private static final int HANDLER_INDEX = 1;

    /** What to run: a compiled script, which finds its input in globals, or a library's function. */
    public record Target(int handle, String name, boolean isFunction) {}

    /** Read once, since Lua takes direct buffers and only the collector frees those. */
    private static final ByteBuffer SANDBOX = resource("sandbox.lua");

    private static final ByteBuffer STRINGS = resource("strings.lua");

    private final Lua51 lua = new Lua51();
    private final Watchdog watchdog;
    private final LuaStack stack;
    private final JavaFunctions functions;
    private final ServerApi serverApi;
    private final Registrations registrations = new Registrations();
    private final JsonLibrary json = new JsonLibrary();
    private final RandomLibrary random;
    private final ResultWriter results;
    private final int compile;
    private final int eval;
    private final int call;
    private final int loading;
    private final int forget;

    /** The predicate is asked before its memory grows to a size, and is told when that has shrunk. */
    public Interpreter(long memoryLimitBytes, LongPredicate mayHold, RandomGenerator seeds) {
        Lua51Natives natives = (Lua51Natives) lua.getLuaNatives();
        long state = lua.getPointer();
        for (String library : List.of("", "string", "table", "math", "os", "debug")) {
            natives.luaJ_openlib(state, library);
        }
        natives.luaL_dostring(state, "return function() type(0) end, string.sub");
        watchdog = new Watchdog(memoryLimitBytes, mayHold);
        stack = new LuaStack(natives, state, new BytesToLua(natives, state), watchdog);
        functions = new JavaFunctions(lua, stack, watchdog, stack.keep());
        serverApi = new ServerApi(watchdog, new CommandWords(stack));
        random = new RandomLibrary(seeds);
        results = new ResultWriter(stack);

        stack.pushTrusted(SANDBOX);
        pushHostTable();
        stack.pushTrusted(STRINGS);
        if (!stack.call(2, 1, 0)) {
            throw new IllegalStateException(stack.bytes(-1).toString());
        }
        compile = entryPoint("compile");
        eval = entryPoint("eval");
        call = entryPoint("call");
        loading = entryPoint("loading");
        forget = entryPoint("forget");
        stack.pushField("describe");
        stack.replace(HANDLER_INDEX);
    }

    private static ByteBuffer resource(String name) {
        try (InputStream in = Objects.requireNonNull(Interpreter.class.getResourceAsStream(name), name)) {
            byte[] source = in.readAllBytes();
            return ByteBuffer.allocateDirect(source.length).put(source).asReadOnlyBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private int entryPoint(String name) {
        stack.pushField(name);
        return stack.keep();
    }

    private void pushHostTable() {
        stack.pushTable(0, 16);
        stack.push(MAX_SOURCE_BYTES);
        stack.setField("MAX_SOURCE_BYTES");
        functions.define(stack, "poll", arguments -> {
            watchdog.poll(arguments.stack());
            return 0;
        });
        functions.define(stack, "reserve", arguments -> {
            arguments.stack().reserve(arguments.integer(1));
            return 0;
        });
        functions.define(stack, "harden", SourceHardener::harden);
        functions.define(stack, "search", PatternMatcher::search);
        random.defineIn(stack, functions);
        library("redis", () -> serverApi.defineIn(stack, functions));
        for (String api : List.of("redis", "server")) {
            library("loading_" + api, () -> {
                ServerApi.defineCommonIn(stack, functions);
                functions.define(stack, "register_function", arguments -> registrations.register(arguments, api));
            });
        }
        library("cjson", () -> json.defineIn(stack, functions));
        library("cmsgpack", () -> MessagePackLibrary.defineIn(stack, functions));
        library("struct", () -> StructLibrary.defineIn(stack, functions));
        library("bit", () -> BitLibrary.defineIn(stack, functions));
    }

    private void library(String name, Runnable members) {
        stack.pushTable(0, 0);
        members.run();
        stack.setField(name);
    }

    /** Compiles a script and returns its handle. */
    public int compile(Bytes source) {
        try {
            pushCompiled(source, "@user_script", "ERR Error compiling script (new function): ");
            return stack.keep();
        } finally {
            finish();
        }
    }

    private void pushCompiled(Bytes source, String chunkName, String errorPrefix) {
        watchdog.watch(() -> null);
        stack.pushKept(compile);
        stack.push(source);
        stack.push(chunkName);
        stack.callOrRaise(2, 2);
        if (stack.type(-2) != LuaType.FUNCTION) {
            throw new ErrorReply(errorPrefix + stack.bytes(-1));
        }
        stack.pop(1);
        watchdog.finish();
    }

    /** Runs a library's code and returns what it registered. {@code interruption} is as {@link ScriptHost#poll}. */
    public List<LuaFunction> loadLibrary(Bytes source, Supplier<@Nullable String> interruption) {
        try {
            pushCompiled(source, "@user_function", "ERR Error compiling function: ");
            showLoadingApi(true);
            registrations.open();
            watchdog.watch(interruption);
            boolean loaded = stack.call(0, 0, HANDLER_INDEX);
            String verdict = watchdog.finish();
            if (verdict == null && loaded) {
                return registrations.take();
            }
            throw new ErrorReply("ERR Error registering functions: "
                    + (verdict != null ? verdict : failure().text()));
        } finally {
            registrations.take().forEach(abandoned -> release(abandoned.handle()));
            finish();
            showLoadingApi(false);
        }
    }

    private void showLoadingApi(boolean on) {
        stack.pushKept(loading);
        stack.push(on);
        stack.callOrRaise(1, 0);
    }

    public void release(int handle) {
        stack.release(handle);
    }

    /** Runs a script and writes its result. If the result is an error, that is returned and nothing is written. */
    public @Nullable ScriptFailure run(
            Target target, List<Bytes> keys, List<Bytes> arguments, ScriptHost host, Reply reply) {
        serverApi.begin(host);
        json.reset();
        random.reset();
        watchdog.watch(host::poll);
        try {
            stack.pushKept(target.isFunction() ? call : eval);
            stack.pushKept(target.handle());
            pushList(keys);
            pushList(arguments);
            boolean returned = stack.call(3, 1, HANDLER_INDEX);
            if (!returned) {
                return located(target);
            }
            watchdog.raiseIfStopped();
            return results.write(reply, serverApi.usesResp3());
        } catch (ErrorReply stopped) {
            return new ScriptFailure(Bytes.of(stopped.text()), false);
        } finally {
            serverApi.end();
            finish();
        }
    }

    private void pushList(List<Bytes> values) {
        stack.pushTable(values.size(), 0);
        for (int i = 0; i < values.size(); i++) {
            stack.step();
            stack.push(values.get(i));
            stack.setElement(i + 1);
        }
    }

    private ScriptFailure located(Target target) {
        String verdict = watchdog.finish();
        ScriptFailure failure = verdict == null ? failure() : new ScriptFailure(Bytes.of(verdict), false);
        // A script that ends in a tail call to one of the sandbox's wrappers has left no frame to blame.
        String where = stack.type(-1) == LuaType.TABLE && stack.pushField("where") == LuaType.STRING
                ? stack.bytes(-1).toString()
                : target.isFunction() ? "@user_function:?" : "@user_script:?";
        Buffer text = new Buffer().put(failure.text()).put(" script: " + target.name() + ", on " + where + ".");
        return new ScriptFailure(text.view(), failure.counted());
    }

    /** The error on top, which is a bare string if the handler itself could not run. */
    private ScriptFailure failure() {
        return stack.type(-1) == LuaType.TABLE
                ? ScriptFailure.read(stack)
                : new ScriptFailure(
                        Bytes.of("ERR " + (stack.type(-1).isText() ? stack.bytes(-1) : "unknown error")), false);
    }

    private void finish() {
        watchdog.finish();
        stack.setTop(HANDLER_INDEX);
        if (watchdog.hasSwollen()) {
            stack.pushKept(forget);
            stack.callOrRaise(0, 0);
            watchdog.settle(stack);
        }
        functions.rethrowFault();
    }

    public long usedBytes() {
        return stack.heapBytes();
    }

    @Override
    public void close() {
        lua.close();
    }
}
