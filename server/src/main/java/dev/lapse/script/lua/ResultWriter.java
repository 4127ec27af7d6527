package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.resp.Reply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a script's result into a reply. The reply is built apart, so one that is stopped halfway leaves no trace. */
final class ResultWriter {
    private static final int MAX_DEPTH = 1000;
    private static final int KEPT_BYTES = 64 * 1024;
    private static final int FORMAT_BYTES = 3;
    private static final List<Marker> MARKERS = List.of(Marker.values());

    private final Heap heap;
    private final Reply draft = new Reply();
    private final Reply header = new Reply();
    private boolean scriptUsesResp3;

    ResultWriter(Heap heap) {
        this.heap = heap;
        draft.buffer().checkGrowthWith(heap::reserve);
    }

    /** Writes a result, unless it is an error. */
    @Nullable
    ScriptFailure write(Object result, Reply reply, boolean scriptUsesResp3) {
        if (result instanceof LuaTable table && Marker.ERR.isOn(table)) {
            return ScriptFailure.of(heap, table);
        }
        this.scriptUsesResp3 = scriptUsesResp3;
        draft.useResp3(reply.isResp3());
        header.useResp3(reply.isResp3());
        try {
            value(result, 0);
            reply.buffer().put(draft.buffer().view());
            return null;
        } finally {
            draft.buffer().clear(KEPT_BYTES);
        }
    }

    private void value(Object value, int depth) {
        heap.step();
        if (value instanceof LuaString text) {
            draft.bulk(text.bytes());
        } else if (value instanceof Double number) {
            draft.integer(number.longValue());
        } else if (value instanceof LuaTable table) {
            table(table, depth);
        } else if (value instanceof Boolean bool && scriptUsesResp3) {
            draft.bool(bool);
        } else if (value.equals(true)) {
            draft.integer(1);
        } else {
            draft.nil();
        }
    }

    private void table(LuaTable table, int depth) {
        if (depth == MAX_DEPTH) {
            draft.error("ERR reached lua stack limit");
            return;
        }
        if (table.hasFields()) {
            for (Marker marker : MARKERS) {
                if (marker.isOn(table) && special(marker, table.get(marker.field()), depth)) {
                    return;
                }
            }
        }
        int count = table.leadingElements();
        draft.array(count);
        for (int i = 1; i <= count; i++) {
            value(table.get(i), depth + 1);
        }
    }

    private boolean special(Marker marker, Object value, int depth) {
        switch (marker) {
            case ERR -> line(draft, '-', ((LuaString) value).bytes());
            case OK -> line(draft, '+', ((LuaString) value).bytes());
            case DOUBLE -> draft.decimal((Double) value);
            case BIG_NUMBER -> bigNumber(((LuaString) value).bytes());
            case MAP, SET -> entries((LuaTable) value, marker == Marker.MAP, depth);
            case VERBATIM_STRING -> {
                return verbatim((LuaTable) value);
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

    private void bigNumber(Bytes digits) {
        heap.reserveCopies(digits.length());
        draft.bigNumber(digits.toString().replace('\r', ' ').replace('\n', ' '));
    }

    private boolean verbatim(LuaTable table) {
        if (table.get(Marker.VERBATIM_FORMAT) instanceof LuaString format
                && table.get(Marker.VERBATIM_TEXT) instanceof LuaString text) {
            String letters = format.bytes().limit(FORMAT_BYTES).toString().replaceAll("[^ -~]", " ");
            draft.verbatim((letters + "   ").substring(0, FORMAT_BYTES), text.bytes());
            return true;
        }
        return false;
    }

    /** They are counted as they are written, since a weak table can lose some meanwhile. */
    private void entries(LuaTable table, boolean withValues, int depth) {
        int start = draft.buffer().length();
        int count = 0;
        for (int place = table.nextPlace(-1); place >= 0; place = table.nextPlace(place), count++) {
            value(table.keyAt(place), depth + 1);
            if (withValues) {
                value(table.valueAt(place), depth + 1);
            }
        }
        header.buffer().truncate(0);
        draft.buffer()
                .insert(
                        start,
                        (withValues ? header.map(count) : header.set(count))
                                .buffer()
                                .view());
    }
}
