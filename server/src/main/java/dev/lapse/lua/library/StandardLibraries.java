package dev.lapse.lua.library;

import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Machine;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.random.RandomGenerator;

/** All libraries of one machine, and what a script can set in them. */
public final class StandardLibraries {
    private final JsonLibrary json = new JsonLibrary();
    private final RandomLibrary random;

    /** Adds them to the globals. The clock gives seconds. */
    public StandardLibraries(Machine machine, Library globals, RandomGenerator seeds, DoubleSupplier clock) {
        Heap heap = machine.heap();
        random = new RandomLibrary(seeds);
        BaseLibrary.defineIn(globals);
        LuaTable strings = add(globals, "string", StringLibrary::defineIn);
        add(globals, "table", TableLibrary::defineIn);
        add(globals, "math", math -> {
            MathLibrary.defineIn(math);
            random.defineIn(math);
        });
        add(globals, "coroutine", CoroutineLibrary::defineIn);
        add(globals, "os", os -> os.defineNumeric("clock", arguments -> clock.getAsDouble()));
        add(globals, "cjson", json::defineIn);
        add(globals, "cmsgpack", MessagePackLibrary::defineIn);
        add(globals, "struct", StructLibrary::defineIn);
        add(globals, "bit", BitLibrary::defineIn);

        LuaTable ofStrings = heap.table();
        ofStrings.set("__index", strings);
        machine.operators().useForStrings(ofStrings.freeze());
        machine.keep(List.of(ofStrings));
    }

    private static LuaTable add(Library globals, String name, Consumer<Library> members) {
        Library library = new Library(globals.heap());
        members.accept(library);
        globals.table().set(name, library.finish());
        return library.table();
    }

    /** Forgets settings and seeds, so that one script cannot choose them for the next. */
    public void reset() {
        json.reset();
        random.reset();
    }
}
