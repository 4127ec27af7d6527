package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The payload of a hash's {@link Element}: a byte that gives the deadline's width, the deadline if any, the value. */
final class FieldEntry {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private FieldEntry() {}

    static byte[] create(Bytes field, Bytes value, long deadline) {
        byte[] entry = Element.create(field, payloadBytes(value, deadline));
        overwrite(entry, value, deadline);
        return entry;
    }

    static boolean fitsExactly(byte[] entry, Bytes value, long deadline) {
        return entry.length - Element.payloadStart(entry) == payloadBytes(value, deadline);
    }

    static void overwrite(byte[] entry, Bytes value, long deadline) {
        int start = Element.payloadStart(entry);
        System.arraycopy(value.array(), value.offset(), entry, entry.length - value.length(), value.length());
        entry[start] = (byte) deadlineBytes(deadline);
        if (deadline != Perishable.NEVER) {
            LONG.set(entry, start + 1, deadline);
        }
    }

    static long deadline(byte[] entry) {
        int start = Element.payloadStart(entry);
        return entry[start] == 0 ? Perishable.NEVER : (long) LONG.get(entry, start + 1);
    }

    static Bytes value(byte[] entry) {
        int start = Element.payloadStart(entry);
        int valueStart = start + 1 + entry[start];
        return Bytes.wrap(entry, valueStart, entry.length - valueStart);
    }

    private static int payloadBytes(Bytes value, long deadline) {
        return 1 + deadlineBytes(deadline) + value.length();
    }

    private static int deadlineBytes(long deadline) {
        return deadline == Perishable.NEVER ? 0 : Long.BYTES;
    }
}
