package dev.lapse.lua;

import static dev.lapse.lua.Values.NIL;
import static dev.lapse.lua.Values.isNil;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A table, without the metamethods that {@link Operators} adds. Keys from 1 up are in an array as far as that is more
 * than half full, and the rest in {@link Fields}. Both change size when they would in Redis, since that decides the
 * order of a traversal and the length of a table with holes.
 */
public final class LuaTable extends Collectable {
    private static final int OVERHEAD_BYTES = 56;
    private static final int MAX_ARRAY_BITS = 26;
    private static final int LONG_KEY_BYTES = 1024;
    private static final LuaString MODE = LuaString.of("__mode");

    private final Heap heap;
    private Object[] array = Values.EMPTY;
    private Fields fields = Fields.NONE;
    private @Nullable LuaTable metatable;
    private boolean frozen;

    LuaTable(Heap heap, int elements, int fieldCount) {
        this.heap = heap;
        heap.allocate(OVERHEAD_BYTES);
        if (elements > 0 || fieldCount > 0) {
            resize(elements, fieldCount);
        }
    }

    public Object get(int index) {
        return index > 0 && index <= array.length ? array[index - 1] : field((double) index);
    }

    public Object get(Object key) {
        int place = placeInArray(key);
        return place >= 0 ? array[place] : field(key);
    }

    private int slotOf(Object key) {
        if (isLongText(key)) {
            heap.scan((LuaString) key);
        }
        return fields.find(key);
    }

    private static boolean isLongText(Object key) {
        return key instanceof LuaString text && text.length() > LONG_KEY_BYTES;
    }

    private Object field(Object key) {
        int slot = slotOf(key);
        return slot == Fields.ABSENT ? NIL : fields.value(slot);
    }

    private int placeInArray(Object key) {
        int index = indexOf(key);
        return index > 0 && index <= array.length ? index - 1 : -1;
    }

    /** The whole number that a key is, or else zero. */
    private static int indexOf(Object key) {
        return key instanceof Double number && number.intValue() == number ? number.intValue() : 0;
    }

    public void set(int index, Object value) {
        if (index > 0 && index <= array.length) {
            admit(value);
            array[index - 1] = value;
        } else {
            set((Object) (double) index, value);
        }
    }

    /** For a value that only changes its place in this table, and so takes no more memory. */
    public void setAgain(int index, Object value) {
        if (index > 0 && index <= array.length) {
            requireWritable();
            array[index - 1] = value;
        } else {
            set(index, value);
        }
    }

    public void set(String name, Object value) {
        set(heap.string(name), value);
    }

    public void set(Object key, Object value) {
        admit(value);
        if (isNil(key) || (key instanceof Double number && number.isNaN())) {
            throw LuaError.inPlace("table index is " + (isNil(key) ? "nil" : "NaN"));
        }
        while (!tryToSet(key, value)) {
            growFor(key);
        }
    }

    /** A number takes memory of its own, but is not counted until a table keeps it. */
    private void admit(Object value) {
        requireWritable();
        if (value instanceof Double) {
            heap.allocate(Heap.NUMBER_BYTES);
        }
    }

    private boolean tryToSet(Object key, Object value) {
        int place = placeInArray(key);
        if (place >= 0) {
            array[place] = value;
            return true;
        }
        int slot = slotOf(key);
        if (slot == Fields.ABSENT) {
            admit(key);
            return fields.add(key, value);
        }
        fields.setValue(slot, value);
        return true;
    }

    /** What {@code #} gives: an index whose value is not nil, while the next one's is. */
    public int length() {
        long present = 0;
        long absent = array.length;
        if (absent == 0 || !isNil(array[array.length - 1])) {
            if (!hasFields()) {
                return array.length;
            }
            present = array.length;
            for (absent = present + 1; !isNil(get((int) absent)); absent *= 2) {
                present = absent;
                if (absent > Integer.MAX_VALUE / 2) {
                    return leadingElements();
                }
            }
        }
        while (absent - present > 1) {
            long middle = (present + absent) / 2;
            if (isNil(get((int) middle))) {
                absent = middle;
            } else {
                present = middle;
            }
        }
        return (int) present;
    }

    /** How many elements there are before the first nil. */
    public int leadingElements() {
        int count = 0;
        while (!isNil(get(count + 1))) {
            count++;
        }
        return count;
    }

    /** False if it certainly has nothing but elements. */
    public boolean hasFields() {
        return fields.slots() > 0;
    }

    /** A traversal starts from place -1. Returns the next place that has a value, or -1 at the end. */
    public int nextPlace(int place) {
        int end = array.length + fields.slots();
        int next = place + 1;
        while (next < end && isNil(valueAt(next))) {
            next++;
        }
        heap.work(1 + (next - place) / Long.SIZE);
        return next < end ? next : -1;
    }

    /** Where a traversal that has come to this key goes on from. */
    public int placeOf(Object key) {
        int place = placeInArray(key);
        if (place >= 0 || isNil(key)) {
            return place;
        }
        int slot = slotOf(key);
        if (slot == Fields.ABSENT) {
            throw LuaError.inPlace("invalid key to 'next'");
        }
        return array.length + slot;
    }

    public Object keyAt(int place) {
        return place < array.length ? (Object) (place + 1.0) : fields.key(place - array.length);
    }

    public Object valueAt(int place) {
        return place < array.length ? array[place] : fields.value(place - array.length);
    }

    public @Nullable LuaTable metatable() {
        return metatable;
    }

    public void setMetatable(@Nullable LuaTable metatable) {
        requireWritable();
        this.metatable = metatable;
    }

    /** Makes it read-only, as whatever scripts share must be. */
    public LuaTable freeze() {
        frozen = true;
        return this;
    }

    /** For the server, which sets some of the globals. */
    public void setThoughFrozen(LuaString name, Object value) {
        boolean wasFrozen = frozen;
        frozen = false;
        try {
            set(name, value);
        } finally {
            frozen = wasFrozen;
        }
    }

    void requireWritable() {
        if (frozen) {
            throw LuaError.inPlace("Attempt to modify a readonly table");
        }
    }

    /** Makes the array hold so many elements. */
    void extendTo(int elements) {
        if (elements > array.length) {
            resize(elements, fields.slots());
        }
    }

    private void growFor(Object newKey) {
        // How many keys are indexes in (2^(n-1), 2^n], for each n.
        int[] indexes = new int[MAX_ARRAY_BITS + 1];
        int keys = 1;
        tally(indexOf(newKey), indexes);
        for (int place = 0; place < array.length + fields.slots(); place++) {
            if (!isNil(valueAt(place))) {
                keys++;
                tally(place < array.length ? place + 1 : indexOf(keyAt(place)), indexes);
            }
        }
        int elements = 0;
        int keysInArray = 0;
        for (int bits = 0, below = 0; bits <= MAX_ARRAY_BITS && (1 << bits) / 2 < keys; bits++) {
            below += indexes[bits];
            if (indexes[bits] > 0 && below > (1 << bits) / 2) {
                elements = 1 << bits;
                keysInArray = below;
            }
        }
        heap.work(array.length / Long.SIZE + fields.slots());
        resize(elements, keys - keysInArray);
    }

    private static void tally(int index, int[] indexes) {
        if (index > 0 && index <= 1 << MAX_ARRAY_BITS) {
            indexes[Integer.SIZE - Integer.numberOfLeadingZeros(index - 1)]++;
        }
    }

    /** All memory is counted before anything moves, so that a script which is halted leaves the table whole. */
    private void resize(int elements, int fieldCount) {
        Object[] oldArray = array;
        Fields oldFields = fields;
        Fields newFields = Fields.withRoomFor(fieldCount, heap);
        if (elements != oldArray.length) {
            heap.allocate((long) Heap.REFERENCE_BYTES * elements);
            array = Arrays.copyOf(oldArray, elements);
            Arrays.fill(array, Math.min(oldArray.length, elements), elements, NIL);
            heap.free((long) Heap.REFERENCE_BYTES * oldArray.length);
        }
        fields = newFields;
        heap.free(Fields.bytesOf(oldFields.slots()));
        for (int place = elements; place < oldArray.length; place++) {
            move(place + 1.0, oldArray[place]);
        }
        for (int slot = oldFields.slots() - 1; slot >= 0; slot--) {
            move(oldFields.key(slot), oldFields.value(slot));
        }
    }

    private void move(Object key, Object value) {
        if (isNil(value)) {
            return;
        }
        int place = placeInArray(key);
        if (place >= 0) {
            array[place] = value;
        } else {
            fields.add(key, value);
        }
    }

    @Override
    long visit(HeapWalk walk) {
        walk.reach(metatable);
        String mode = metatable != null && metatable.get(MODE) instanceof LuaString text ? text.excerpt() : "";
        boolean weakKeys = mode.indexOf('k') >= 0;
        boolean weakValues = mode.indexOf('v') >= 0;
        for (int place = 0; place < array.length + fields.slots(); place++) {
            reach(walk, valueAt(place), weakValues);
        }
        boolean mayLoseKeys = false;
        for (int slot = 0; slot < fields.slots(); slot++) {
            if (isNil(fields.value(slot)) && isWorthLosing(fields.key(slot))) {
                mayLoseKeys = true;
            } else {
                reach(walk, fields.key(slot), weakKeys);
            }
        }
        if (weakKeys || weakValues || mayLoseKeys) {
            walk.sweepLater(this);
        }
        return OVERHEAD_BYTES + (long) Heap.REFERENCE_BYTES * array.length + Fields.bytesOf(fields.slots());
    }

    /** Of the key of a removed field. A short string stays, so that a traversal can go on from any copy of it. */
    private static boolean isWorthLosing(Object key) {
        return key instanceof LuaString ? isLongText(key) : key instanceof Collectable;
    }

    private static void reach(HeapWalk walk, Object value, boolean weakly) {
        if (weakly) {
            walk.reachWeakly(value);
        } else {
            walk.reach(value);
        }
    }

    /** Removes what only weak tables refer to. */
    void sweep(HeapWalk walk) {
        Arrays.setAll(array, place -> walk.hasMissed(array[place]) ? NIL : array[place]);
        for (int slot = 0; slot < fields.slots(); slot++) {
            if (walk.hasMissed(fields.key(slot))) {
                fields.loseKey(slot);
            } else if (walk.hasMissed(fields.value(slot))) {
                fields.setValue(slot, NIL);
            }
        }
    }

    @Override
    String typeName() {
        return "table";
    }
}
