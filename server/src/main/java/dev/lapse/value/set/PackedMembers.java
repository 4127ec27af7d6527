package dev.lapse.value.set;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunks;
import dev.lapse.value.layout.Element;
import dev.lapse.value.layout.PackedList;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A small set, in the order of insertion. */
final class PackedMembers implements Members.Small {
    private final PackedList list;

    PackedMembers(PackedList list) {
        this.list = list;
    }

    @Override
    public int size() {
        return list.size();
    }

    @Override
    public boolean contains(Bytes member) {
        return list.find(member, 1) != PackedList.ABSENT;
    }

    @Override
    public boolean hasRoomFor(Bytes member) {
        return size() < PackedList.MAX_ENTRIES && list.hasRoomFor(Element.encodedBytes(member.length()));
    }

    @Override
    public boolean add(Bytes member) {
        if (contains(member)) {
            return false;
        }
        list.add(member);
        return true;
    }

    @Override
    public boolean remove(Bytes member) {
        int position = list.find(member, 1);
        if (position == PackedList.ABSENT) {
            return false;
        }
        list.remove(position, 1);
        return true;
    }

    @Override
    public Bytes removeAt(int index) {
        int position = list.positionOf(index);
        Bytes member = list.get(position).copy();
        list.remove(position, 1);
        return member;
    }

    @Override
    public IntFunction<Bytes> indexed() {
        int[] positions = list.positions();
        return index -> list.get(positions[index]);
    }

    @Override
    public Bytes packed() {
        return list.bytes();
    }

    @Override
    public long memoryBytes() {
        return list.memoryBytes();
    }

    @Override
    public String encoding() {
        return "listpack";
    }

    @Override
    public Members copy(UnaryOperator<Chunks> copier) {
        return new PackedMembers(list.copy());
    }
}
