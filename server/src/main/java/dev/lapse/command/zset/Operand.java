package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.set.SetValue;
import dev.lapse.value.zset.SortedSetValue;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.ObjDoubleConsumer;

/** An input of a union, an intersection or a difference. A plain set serves too, with a score of 1 for each member. */
sealed interface Operand {
    Value set();

    default int size() {
        return (int) set().elementCount();
    }

    /** NaN for what is not a member. */
    double score(Bytes member);

    /** Visits members until there are no more, or until soon after it is done. */
    void visitUntil(BooleanSupplier done, ObjDoubleConsumer<Bytes> visitor);

    default void forEach(ObjDoubleConsumer<Bytes> visitor) {
        visitUntil(() -> false, visitor);
    }

    default boolean contains(Bytes member) {
        return !Double.isNaN(score(member));
    }

    static Operand read(Database db, Bytes key) {
        Value value = Objects.requireNonNullElseGet(db.readAny(key), () -> db.create(ValueType.SORTED_SET));
        if (value instanceof SortedSetValue sorted) {
            return new Sorted(sorted);
        }
        if (value instanceof SetValue plain) {
            return new Plain(plain);
        }
        throw ErrorReply.wrongType();
    }

    record Sorted(SortedSetValue set) implements Operand {
        private static final int BATCH_MEMBERS = 128;

        @Override
        public double score(Bytes member) {
            return set.score(member);
        }

        @Override
        public void visitUntil(BooleanSupplier done, ObjDoubleConsumer<Bytes> visitor) {
            for (int from = 0; from < size() && !done.getAsBoolean(); from += BATCH_MEMBERS) {
                set.forEach(from, Math.min(size(), from + BATCH_MEMBERS), false, visitor);
            }
        }
    }

    record Plain(SetValue set) implements Operand {

        @Override
        public double score(Bytes member) {
            return set.contains(member) ? 1 : Double.NaN;
        }

        @Override
        public void visitUntil(BooleanSupplier done, ObjDoubleConsumer<Bytes> visitor) {
            for (Iterator<Bytes> members = set.iterator(); members.hasNext() && !done.getAsBoolean(); ) {
                visitor.accept(members.next(), 1);
            }
        }
    }
}
