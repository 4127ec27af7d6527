package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A set of any size. */
final class TableMembers implements Members {
    private final ElementTable table;

    TableMembers(ElementTable table) {
        this.table = table;
    }

    @Override
    public int size() {
        return table.size();
    }

    @Override
    public boolean contains(Bytes member) {
        return table.find(member) != ElementTable.ABSENT;
    }

    @Override
    public boolean hasRoomFor(Bytes member) {
        return true;
    }

    @Override
    public boolean add(Bytes member) {
        if (contains(member)) {
            return false;
        }
        table.add(member, Element.create(member, 0));
        return true;
    }

    @Override
    public boolean remove(Bytes member) {
        int index = table.find(member);
        if (index == ElementTable.ABSENT) {
            return false;
        }
        table.remove(index);
        return true;
    }

    @Override
    public Bytes removeAt(int index) {
        return Element.key(table.remove(index));
    }

    @Override
    public IntFunction<Bytes> indexed() {
        return index -> Element.key(table.get(index));
    }

    @Override
    public long scan(long cursor, long count, Consumer<Bytes> visitor) {
        return table.scan(cursor, count, entry -> visitor.accept(Element.key(entry)));
    }

    @Override
    public @Nullable Bytes packed() {
        return null;
    }

    @Override
    public void prefetch(int[] elementHashes, int count) {
        table.prefetch(elementHashes, count);
    }

    @Override
    public long memoryBytes() {
        return table.memoryBytes();
    }

    @Override
    public String encoding() {
        return "hashtable";
    }

    @Override
    public Members copy() {
        return new TableMembers(table.copy());
    }
}
