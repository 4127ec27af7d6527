package dev.lapse.lua.library;

import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.msgpack.core.MessageBufferPacker;
import org.msgpack.core.MessageFormat;
import org.msgpack.core.MessageInsufficientBufferException;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessagePackException;
import org.msgpack.core.MessageSizeException;
import org.msgpack.core.MessageUnpacker;

/** {@code cmsgpack}. Like the original it has no binary or extension type, and packs deep tables as nil. */
final class MessagePackLibrary {
    private static final int MAX_PACKED_DEPTH = 16;
    private static final int MAX_UNPACKED_DEPTH = 1000;

    private static final int PACKER_BUFFER_BYTES = 256;
    private static final String TRUNCATED = "Missing bytes in input.";
    private static final String MALFORMED = "Bad data format in input.";

    private MessagePackLibrary() {}

    static void defineIn(Library library) {
        library.define("pack", Packer::pack);
        library.define("unpack", arguments -> Unpacker.unpack(arguments, 0, 0));
        library.define("unpack_one", arguments -> Unpacker.unpack(arguments, 1, arguments.integer(2, 0)));
        library.define(
                "unpack_limit", arguments -> Unpacker.unpack(arguments, arguments.integer(2), arguments.integer(3, 0)));
    }

    private record Packer(Heap heap, MessageBufferPacker out) {
        static Object pack(Arguments arguments) {
            if (arguments.count() == 0) {
                throw arguments.bad(0, "MessagePack pack needs input.");
            }
            try (MessageBufferPacker out = new MessagePack.PackerConfig()
                    .withBufferSize(PACKER_BUFFER_BYTES)
                    .newBufferPacker()) {
                for (Object value : arguments.rest(1)) {
                    new Packer(arguments.heap(), out).value(value, 0);
                }
                return arguments.heap().string(Bytes.wrap(out.toByteArray()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void value(Object value, int depth) throws IOException {
            heap.step();
            // The packer's pieces are copied to an array, and that to a string.
            heap.reserve(3 * (out.getTotalWrittenBytes() + (value instanceof LuaString text ? text.length() : 0)));
            if (value instanceof Boolean bool) {
                out.packBoolean(bool);
            } else if (value instanceof Double number) {
                number(number);
            } else if (value instanceof LuaString text) {
                out.packRawStringHeader(text.length()).writePayload(text.bytes().array());
            } else if (value instanceof LuaTable table && depth < MAX_PACKED_DEPTH) {
                table(table, depth);
            } else {
                out.packNil();
            }
        }

        private void number(double value) throws IOException {
            if (value == Math.rint(value) && value >= -0x1p63 && value < 0x1p63) {
                out.packLong((long) value);
            } else if ((float) value == value) {
                out.packFloat((float) value);
            } else {
                out.packDouble(value);
            }
        }

        private void table(LuaTable table, int depth) throws IOException {
            TableShape shape = TableShape.of(table);
            if (shape.highestIndex() == shape.entries()) {
                out.packArrayHeader(shape.entries());
                for (int position = 1; position <= shape.entries(); position++) {
                    value(table.get(position), depth + 1);
                }
                return;
            }
            out.packMapHeader(shape.entries());
            for (int place = table.nextPlace(-1); place >= 0; place = table.nextPlace(place)) {
                value(table.keyAt(place), depth + 1);
                value(table.valueAt(place), depth + 1);
            }
        }
    }

    private record Unpacker(Heap heap, MessageUnpacker in, Bytes data) {
        /** With no limit and no offset it returns every value. Otherwise the next offset, or -1, comes first. */
        static Object unpack(Arguments arguments, long limit, long offset) {
            Bytes whole = arguments.string(1).bytes();
            if (offset < 0 || limit < 0) {
                throw new LuaError(
                        "Invalid request to unpack with offset of " + offset + " and limit of " + limit + ".");
            }
            if (offset > whole.length()) {
                throw new LuaError("Start offset " + offset + " greater than input length " + whole.length() + ".");
            }
            boolean everything = limit == 0 && offset == 0;
            Bytes data = whole.slice((int) offset, whole.length());
            List<Object> values = new ArrayList<>();
            long readBytes = readValues(arguments.heap(), data, everything ? Long.MAX_VALUE : limit, values);
            if (!everything) {
                values.add(0, readBytes == data.length() ? -1 : (double) (offset + readBytes));
            }
            return values.toArray();
        }

        private static long readValues(Heap heap, Bytes data, long limit, List<Object> values) {
            try (MessageUnpacker in = MessagePack.newDefaultUnpacker(data.array(), data.offset(), data.length())) {
                while (values.size() < limit && in.hasNext()) {
                    if (values.size() == Arguments.MAX_RESULTS) {
                        throw new LuaError("stack overflow (too many values)");
                    }
                    values.add(new Unpacker(heap, in, data).value(0));
                }
                return in.getTotalReadBytes();
            } catch (MessageInsufficientBufferException | MessageSizeException e) {
                throw new LuaError(TRUNCATED);
            } catch (MessagePackException | IOException e) {
                throw new LuaError(MALFORMED);
            }
        }

        private Object value(int depth) throws IOException {
            heap.step();
            MessageFormat format = in.getNextFormat();
            return switch (format.getValueType()) {
                case NIL -> {
                    in.unpackNil();
                    yield Values.NIL;
                }
                case BOOLEAN -> in.unpackBoolean();
                case INTEGER ->
                    format == MessageFormat.UINT64 ? in.unpackBigInteger().doubleValue() : (double) in.unpackLong();
                case FLOAT -> in.unpackDouble();
                case STRING -> text(in.unpackRawStringHeader());
                case ARRAY -> table(in.unpackArrayHeader(), false, depth);
                case MAP -> table(in.unpackMapHeader(), true, depth);
                default -> throw new LuaError(MALFORMED);
            };
        }

        private LuaString text(int length) throws IOException {
            if (length > data.length() - in.getTotalReadBytes()) {
                throw new LuaError(TRUNCATED);
            }
            LuaString text = heap.blankString(length);
            in.readPayload(text.bytes().array());
            return text;
        }

        private LuaTable table(int count, boolean withKeys, int depth) throws IOException {
            if (depth == MAX_UNPACKED_DEPTH) {
                throw new LuaError("Found too many nested data structures (" + (depth + 1) + ")");
            }
            LuaTable table = heap.table();
            for (int i = 1; i <= count; i++) {
                table.set(withKeys ? value(depth + 1) : (Object) (double) i, value(depth + 1));
            }
            return table;
        }
    }
}
