package dev.lapse.script;

import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;

/** Adds scripts and functions to an engine. Each kind has its own interpreter, made when it is first needed. */
public final class Scripting {
    private Scripting() {}

    public static void install(Engine engine) {
        ScriptCache cache = new ScriptCache(new LazyInterpreter(engine.host(), engine.budget()));
        Libraries libraries = new Libraries(new LazyInterpreter(engine.host(), engine.budget()));
        ScriptRunner runner = new ScriptRunner();
        Family family = engine.commands().family(Group.SCRIPTING);
        new ScriptCommands(cache, runner).declare(family);
        new FunctionCommands(libraries, runner).declare(family);
        engine.useFunctionLibraries(libraries);
        engine.info().add(Info.Section.MEMORY, fields -> describeMemory(fields, cache, libraries));
        engine.info().add(Info.Section.STATS, fields -> fields.add("evicted_scripts", cache.evictions()));
        engine.stats().onReset(cache::resetEvictions);
        engine.lifecycle().onClose(cache::flush);
        engine.lifecycle().onClose(libraries::flush);
    }

    private static void describeMemory(Info.Fields fields, ScriptCache cache, Libraries libraries) {
        fields.addBytes("used_memory_lua", cache.interpreterBytes())
                .add("used_memory_vm_eval", cache.interpreterBytes())
                .add("used_memory_scripts_eval", cache.sourceBytes())
                .add("number_of_cached_scripts", cache.size())
                .add("number_of_functions", libraries.functionCount())
                .add("number_of_libraries", libraries.all().size())
                .add("used_memory_vm_functions", libraries.interpreterBytes())
                .addBytes("used_memory_vm_total", cache.interpreterBytes() + libraries.interpreterBytes())
                .add("used_memory_functions", libraries.sourceBytes())
                .addBytes("used_memory_scripts", cache.sourceBytes() + libraries.sourceBytes());
    }
}
