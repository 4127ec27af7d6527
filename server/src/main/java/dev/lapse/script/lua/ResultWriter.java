package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.resp.Reply;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a script's result into a reply. The reply is built apart, so one that is stopped halfway leaves no trace. */
final class ResultWriter {
    private static final int MAX_DEPTH = 1000;
    private static final int KEPT_BYTES = 64 * 1024;
    private static final int FORMAT_BYTES = 3;

    /** The fields that make a table something other than an array, in order of precedence. */
    private enum Marker {
        ERR(LuaType.STRING),
        OK(LuaType.STRING),
        DOUBLE(LuaType.NUMBER),
        BIG_NUMBER(LuaType.STRING),
        VERBATIM_STRING(LuaType.TABLE),
        MAP(LuaType.TABLE),
        SET(LuaType.TABLE);

        private final LuaType type;

        Marker(LuaType type) {
            this.type = type;
        }
    }

    private final LuaStack stack;
    private final Map<Marker, Integer> fieldNames = new EnumMap<>(Marker.class);
    private final Reply draft = new Reply();
    private final Reply header = new Reply();
    private boolean scriptUsesResp3;

    ResultWriter(LuaStack stack) {
        this.stack = stack;
        for (Marker marker : Marker.values()) {
            stack.push(marker.name().toLowerCase(Locale.ROOT));
            fieldNames.put(marker, stack.keep());
        }
    }

    /** Writes the value on top of the stack, unless it is an error. */
    @Nullable
    ScriptFailure write(Reply reply, boolean scriptUsesResp3) {
        this.scriptUsesResp3 = scriptUsesResp3;
        draft.useResp3(reply.isResp3());
        header.useResp3(reply.isResp3());
        try {
            value(stack.type(-1), 0);
            if (draft.buffer().array()[0] == '-') {
                return ScriptFailure.read(stack);
            }
            reply.buffer().put(draft.buffer().view());
            return null;
        } finally {
            draft.buffer().clear(KEPT_BYTES);
        }
    }

    /** Writes the value on top, and leaves it there. */
    private void value(LuaType type, int depth) {
        stack.step();
        switch (type) {
            case STRING -> bulk(stack.view(-1));
            case NUMBER -> draft.integer((long) stack.number(-1));
            case BOOLEAN -> bool(stack.bool(-1));
            case TABLE -> table(depth);
            default -> draft.nil();
        }
        stack.reserve(draft.buffer().length());
    }

    private void bulk(ByteBuffer text) {
        int at = draft.reserveBulk(text.capacity());
        text.get(0, draft.buffer().array(), at, text.capacity());
    }

    private void bool(boolean value) {
        if (scriptUsesResp3) {
            draft.bool(value);
        } else if (value) {
            draft.integer(1);
        } else {
            draft.nil();
        }
    }

    private void table(int depth) {
        if (depth == MAX_DEPTH) {
            draft.error("ERR reached lua stack limit");
            return;
        }
        stack.makeRoom(12);
        int table = stack.top();
        for (Map.Entry<Marker, Integer> field : fieldNames.entrySet()) {
            stack.pushKept(field.getValue());
            boolean written = stack.lookUp(table) == field.getKey().type && special(field.getKey(), depth);
            stack.setTop(table);
            if (written) {
                return;
            }
        }
        int start = draft.buffer().length();
        int count = 0;
        for (LuaType type; (type = stack.pushElement(table, count + 1)) != LuaType.NIL; count++) {
            value(type, depth + 1);
            stack.pop(1);
        }
        stack.pop(1);
        insertAt(start, header.array(count));
    }

    private boolean special(Marker marker, int depth) {
        switch (marker) {
            case ERR -> line(draft, '-', stack.bytes(-1));
            case OK -> line(draft, '+', stack.bytes(-1));
            case DOUBLE -> draft.decimal(stack.number(-1));
            case BIG_NUMBER ->
                draft.bigNumber(stack.bytes(-1).toString().replace('\r', ' ').replace('\n', ' '));
            case MAP, SET -> entries(marker == Marker.MAP, depth);
            case VERBATIM_STRING -> {
                return verbatim();
            }
        }
        return true;
    }

    /** Writes a status or an error whose text need not be UTF-8. */
    static void line(Reply reply, char type, Bytes text) {
        Buffer out = reply.buffer().put(type);
        for (int i = 0; i < text.length(); i++) {
            out.put(text.at(i) == '\r' || text.at(i) == '\n' ? ' ' : text.at(i));
        }
        out.put('\r').put('\n');
    }

    private boolean verbatim() {
        if (stack.pushField("format") != LuaType.STRING) {
            return false;
        }
        String format = (stack.bytes(-1).toString().replaceAll("[^ -~]", " ") + "   ").substring(0, FORMAT_BYTES);
        stack.pop(1);
        if (stack.pushField("string") != LuaType.STRING) {
            return false;
        }
        draft.verbatim(format, stack.bytes(-1));
        return true;
    }

    private void entries(boolean withValues, int depth) {
        int start = draft.buffer().length();
        int count = 0;
        for (stack.pushNil(); stack.next(-2); stack.pop(1), count++) {
            stack.pushCopy(-2);
            value(stack.type(-1), depth + 1);
            stack.pop(1);
            if (withValues) {
                value(stack.type(-1), depth + 1);
            }
        }
        insertAt(start, withValues ? header.map(count) : header.set(count));
    }

    private void insertAt(int start, Reply counted) {
        draft.buffer().insert(start, counted.buffer().view());
        counted.buffer().truncate(0);
    }
}
