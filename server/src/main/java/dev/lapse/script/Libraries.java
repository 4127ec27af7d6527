package dev.lapse.script;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.FunctionLibraries;
import dev.lapse.resp.ErrorReply;
import dev.lapse.script.lua.Interpreter;
import dev.lapse.script.lua.LuaFunction;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The function libraries of a server. A change takes place whole or not at all. */
final class Libraries implements FunctionLibraries {
    record Library(String name, Bytes source, List<LuaFunction> functions) {}

    /** What becomes of the libraries that are there when others are added. */
    enum Policy {
        APPEND,
        REPLACE,
        FLUSH
    }

    private final LazyInterpreter interpreter;
    private final Map<String, Library> libraries = new LinkedHashMap<>();

    /** By name in lower case: a function's name, unlike a library's, is the same in any case. */
    private final Map<String, Program> functions = new HashMap<>();

    Libraries(LazyInterpreter interpreter) {
        this.interpreter = interpreter;
    }

    @Nullable
    Program function(Bytes name) {
        return functions.get(key(name.toString()));
    }

    private static String key(String functionName) {
        return functionName.toLowerCase(Locale.ROOT);
    }

    boolean has(String name) {
        return libraries.containsKey(name);
    }

    Collection<Library> all() {
        return libraries.values();
    }

    /** Loads libraries. Each gets a timer, which is polled while its code runs and returns the error that ends it. */
    void add(List<Bytes> sources, Policy policy, Supplier<Supplier<@Nullable String>> timers) {
        Map<String, Library> added = new LinkedHashMap<>();
        List<Library> displaced;
        try {
            for (Bytes source : sources) {
                String name = Shebang.libraryName(source);
                if (added.containsKey(name) || (policy == Policy.APPEND && has(name))) {
                    throw new ErrorReply("ERR Library " + name + " already exists");
                }
                added.put(name, load(name, source.copy(), timers));
            }
            displaced = policy == Policy.FLUSH
                    ? List.copyOf(all())
                    : added.keySet().stream()
                            .filter(this::has)
                            .map(libraries::get)
                            .toList();
            requireUniqueFunctions(added.values(), displaced);
        } catch (ErrorReply refused) {
            added.values().forEach(this::release);
            interpreter.trim();
            throw refused;
        }
        displaced.forEach(library -> unlink(library.name()));
        added.values().forEach(this::link);
        if (!displaced.isEmpty()) {
            interpreter.trim();
        }
    }

    private Library load(String name, Bytes source, Supplier<Supplier<@Nullable String>> timers) {
        List<LuaFunction> registered = interpreter.get().loadLibrary(Shebang.body(source), timers.get());
        if (registered.isEmpty()) {
            throw new ErrorReply("ERR No functions registered");
        }
        return new Library(name, source, registered);
    }

    private void requireUniqueFunctions(Collection<Library> added, List<Library> displaced) {
        Set<String> freed = new HashSet<>();
        displaced.forEach(library -> library.functions().forEach(function -> freed.add(key(function.name()))));
        Set<String> claimed = new HashSet<>();
        for (Library library : added) {
            for (LuaFunction function : library.functions()) {
                String key = key(function.name());
                if (!claimed.add(key) || (functions.containsKey(key) && !freed.contains(key))) {
                    throw new ErrorReply("ERR Function " + function.name() + " already exists");
                }
            }
        }
    }

    private void link(Library library) {
        libraries.put(library.name(), library);
        for (LuaFunction function : library.functions()) {
            Interpreter.Target target = new Interpreter.Target(function.handle(), function.name(), true);
            functions.put(key(function.name()), new Program(interpreter.get(), target, function.flags()));
        }
    }

    void delete(String name) {
        unlink(name);
        interpreter.trim();
    }

    private void unlink(String name) {
        Library library = libraries.remove(name);
        if (library == null) {
            throw new ErrorReply("ERR Library not found");
        }
        library.functions().forEach(function -> functions.remove(key(function.name())));
        release(library);
    }

    private void release(Library library) {
        library.functions().forEach(function -> interpreter.get().release(function.handle()));
    }

    void flush() {
        libraries.clear();
        functions.clear();
        interpreter.discard();
    }

    @Override
    public void replaceAll(List<Bytes> sources) {
        add(sources, Policy.FLUSH, () -> () -> null);
    }

    @Override
    public List<Bytes> sources() {
        return all().stream().map(Library::source).toList();
    }

    int functionCount() {
        return functions.size();
    }

    long sourceBytes() {
        return all().stream().mapToLong(library -> library.source().length()).sum();
    }

    long interpreterBytes() {
        return interpreter.usedBytes();
    }
}
