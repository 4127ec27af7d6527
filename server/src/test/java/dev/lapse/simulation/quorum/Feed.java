package dev.lapse.simulation.quorum;

import java.util.List;

/** The expiry feed of the {@link Locks}. It grows by itself into what it is at the end, and its state is its length. */
final class Feed extends Subject<Integer> {
    static final String READ_ALL = "XRANGE __expired__ - +";

    private static final int VALUE_FIELD = 7;

    private List<?> entries;

    Feed() {
        super(Locks.DATABASE);
    }

    @Override
    Integer initialState() {
        return 0;
    }

    @Override
    Operation<Integer> drawWrite() {
        return read("XLEN __expired__", length -> (long) length);
    }

    @Override
    Operation<Integer> drawRead() {
        return read("XREVRANGE __expired__ + - COUNT 1", length -> entries.subList(Math.max(0, length - 1), length));
    }

    @Override
    Operation<Integer> readAll() {
        return read(READ_ALL, length -> entries.subList(0, length));
    }

    @Override
    List<Integer> driftFrom(Integer length, long untilMillis) {
        return length < entries.size() ? List.of(length + 1) : List.of();
    }

    void learnEnd(List<?> finalEntries) {
        entries = finalEntries;
    }

    List<String> owners() {

        return entries.stream()
                .map(entry -> (String) ((List<?>) ((List<?>) entry).get(1)).get(VALUE_FIELD))
                .toList();
    }
}
