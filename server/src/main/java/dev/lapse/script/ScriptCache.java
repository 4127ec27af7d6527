package dev.lapse.script;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Digests;
import dev.lapse.script.lua.Interpreter;
import dev.lapse.script.lua.ScriptFlag;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Compiled scripts by digest. Those that {@code SCRIPT LOAD} brought stay until a flush. Of those that only {@code
 * EVAL} brought, the least recently used make way, so a client that builds its values into scripts cannot fill memory.
 */
final class ScriptCache {
    private static final int MAX_EVICTABLE = 500;
    static final int DIGEST_LENGTH = 40;

    record Script(Program program, Bytes source) {
        String digest() {
            return program.target().name();
        }
    }

    private final LazyInterpreter interpreter;
    private final Map<Bytes, Script> loaded = new HashMap<>();
    private final Map<Bytes, Script> evictable = new LinkedHashMap<>(16, 0.75f, true);
    private long sourceBytes;
    private long evictions;

    ScriptCache(LazyInterpreter interpreter) {
        this.interpreter = interpreter;
    }

    @Nullable
    Script find(Bytes digest) {
        Script script = findExactly(digest);
        return script != null || digest.length() != DIGEST_LENGTH
                ? script
                : findExactly(Bytes.of(digest.toString().toLowerCase(Locale.ROOT)));
    }

    private @Nullable Script findExactly(Bytes digest) {
        Script script = loaded.get(digest);
        return script != null ? script : evictable.get(digest);
    }

    boolean contains(Bytes digest) {
        Bytes key = Bytes.of(digest.toString().toLowerCase(Locale.ROOT));
        return loaded.containsKey(key) || evictable.containsKey(key);
    }

    /** The script for a source, compiled if it is new. */
    Script add(Bytes source, boolean keep) {
        Bytes digest = Bytes.of(Digests.hex("SHA-1", source));
        Script script = findExactly(digest);
        if (script == null) {
            script = compile(source.copy(), digest.toString());
            evictable.put(digest, script);
            sourceBytes += source.length();
        }
        if (keep) {
            evictable.remove(digest);
            loaded.put(digest, script);
        } else if (evictable.size() > MAX_EVICTABLE) {
            evictOldest();
        }
        return script;
    }

    private Script compile(Bytes source, String digest) {
        Set<ScriptFlag> flags = Shebang.scriptFlags(source);
        Interpreter lua = interpreter.get();
        Interpreter.Handle handle = lua.compile(Shebang.body(source));
        return new Script(new Program(lua, new Interpreter.Target(handle, digest, false), flags), source);
    }

    private void evictOldest() {
        Script oldest = evictable.values().iterator().next();
        evictable.remove(Bytes.of(oldest.digest()));
        interpreter.get().release(oldest.program().target().handle());
        sourceBytes -= oldest.source().length();
        evictions++;
    }

    void flush() {
        loaded.clear();
        evictable.clear();
        sourceBytes = 0;
        interpreter.discard();
    }

    int size() {
        return loaded.size() + evictable.size();
    }

    long sourceBytes() {
        return sourceBytes;
    }

    long interpreterBytes() {
        return interpreter.usedBytes();
    }

    long evictions() {
        return evictions;
    }

    void resetEvictions() {
        evictions = 0;
    }
}
