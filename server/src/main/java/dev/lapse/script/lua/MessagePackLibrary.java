package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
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
    private static final int SLOTS_PER_LEVEL = 8;
    private static final int PACKER_BUFFER_BYTES = 256;
    private static final String TRUNCATED = "Missing bytes in input.";
    private static final String MALFORMED = "Bad data format in input.";

    private MessagePackLibrary() {}

    static void defineIn(LuaStack stack, JavaFunctions functions) {
        functions.define(stack, "pack", arguments -> Packer.pack(arguments));
        functions.define(stack, "unpack", arguments -> Unpacker.unpack(arguments, 0, 0));
        functions.define(stack, "unpack_one", arguments -> Unpacker.unpack(arguments, 1, arguments.integer(2, 0)));
        functions.define(
                stack,
                "unpack_limit",
                arguments -> Unpacker.unpack(arguments, arguments.integer(2), arguments.integer(3, 0)));
    }

    private record Packer(LuaStack stack, MessageBufferPacker out) {
        static int pack(Arguments arguments) {
            LuaStack stack = arguments.stack();
            int count = arguments.count();
            if (count == 0) {
                throw arguments.bad(0, "MessagePack pack needs input.");
            }
            try (MessageBufferPacker out = new MessagePack.PackerConfig()
                    .withBufferSize(PACKER_BUFFER_BYTES)
                    .newBufferPacker()) {
                for (int position = 1; position <= count; position++) {
                    stack.pushCopy(position);
                    new Packer(stack, out).popValue(0);
                }
                stack.push(Bytes.wrap(out.toByteArray()));
                return 1;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void popValue(int depth) throws IOException {
            stack.step();
            switch (stack.type(-1)) {
                case BOOLEAN -> out.packBoolean(stack.bool(-1));
                case NUMBER -> number(stack.number(-1));
                case STRING -> {
                    Bytes text = stack.bytes(-1);
                    out.packRawStringHeader(text.length()).writePayload(text.array());
                }
                case TABLE -> table(depth);
                default -> out.packNil();
            }
            stack.pop(1);
            stack.reserve(out.getTotalWrittenBytes());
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

        private void table(int depth) throws IOException {
            if (depth == MAX_PACKED_DEPTH) {
                out.packNil();
                return;
            }
            stack.makeRoom(SLOTS_PER_LEVEL);
            TableShape shape = TableShape.of(stack);
            if (shape.highestIndex() == shape.entries()) {
                out.packArrayHeader(shape.entries());
                for (int position = 1; position <= shape.entries(); position++) {
                    stack.pushElement(-1, position);
                    popValue(depth + 1);
                }
                return;
            }
            out.packMapHeader(shape.entries());
            for (stack.pushNil(); stack.next(-2); ) {
                stack.pushCopy(-2);
                popValue(depth + 1);
                popValue(depth + 1);
            }
        }
    }

    private record Unpacker(LuaStack stack, MessageUnpacker in, Bytes data) {
        /** With no limit and no offset it returns every value. Otherwise the next offset, or -1, comes first. */
        static int unpack(Arguments arguments, long limit, long offset) {
            LuaStack stack = arguments.stack();
            Bytes whole = arguments.bytes(1);
            if (offset < 0 || limit < 0) {
                throw new LuaError(
                        "Invalid request to unpack with offset of " + offset + " and limit of " + limit + ".");
            }
            if (offset > whole.length()) {
                throw new LuaError("Start offset " + offset + " greater than input length " + whole.length() + ".");
            }
            boolean everything = limit == 0 && offset == 0;
            Bytes data = whole.slice((int) offset, whole.length());
            stack.setTop(0);
            long readBytes = pushValues(stack, data, everything ? Long.MAX_VALUE : limit);
            if (!everything) {
                stack.push(readBytes == data.length() ? -1 : (double) (offset + readBytes));
                stack.sinkTo(1);
            }
            return stack.top();
        }

        private static long pushValues(LuaStack stack, Bytes data, long limit) {
            try (MessageUnpacker in = MessagePack.newDefaultUnpacker(data.array(), data.offset(), data.length())) {
                for (long count = 0; count < limit && in.hasNext(); count++) {
                    stack.makeRoom(SLOTS_PER_LEVEL);
                    new Unpacker(stack, in, data).pushValue(0);
                }
                return in.getTotalReadBytes();
            } catch (MessageInsufficientBufferException | MessageSizeException e) {
                throw new LuaError(TRUNCATED);
            } catch (MessagePackException | IOException e) {
                throw new LuaError(MALFORMED);
            }
        }

        private void pushValue(int depth) throws IOException {
            stack.step();
            MessageFormat format = in.getNextFormat();
            switch (format.getValueType()) {
                case NIL -> {
                    in.unpackNil();
                    stack.pushNil();
                }
                case BOOLEAN -> stack.push(in.unpackBoolean());
                case INTEGER ->
                    stack.push(
                            format == MessageFormat.UINT64
                                    ? in.unpackBigInteger().doubleValue()
                                    : (double) in.unpackLong());
                case FLOAT -> stack.push(in.unpackDouble());
                case STRING -> text(in.unpackRawStringHeader());
                case ARRAY -> table(in.unpackArrayHeader(), false, depth);
                case MAP -> table(in.unpackMapHeader(), true, depth);
                default -> throw new LuaError(MALFORMED);
            }
        }

        private void text(int length) throws IOException {
            if (length > data.length() - in.getTotalReadBytes()) {
                throw new LuaError(TRUNCATED);
            }
            stack.push(Bytes.wrap(in.readPayload(length)));
        }

        private void table(int count, boolean withKeys, int depth) throws IOException {
            if (depth == MAX_UNPACKED_DEPTH) {
                throw new LuaError("Found too many nested data structures (" + (depth + 1) + ")");
            }
            stack.makeRoom(SLOTS_PER_LEVEL);
            stack.pushTable(0, 0);
            for (int i = 0; i < count; i++) {
                pushValue(depth + 1);
                if (withKeys) {
                    pushValue(depth + 1);
                    stack.setEntry();
                } else {
                    stack.setElement(i + 1);
                }
            }
        }
    }
}
