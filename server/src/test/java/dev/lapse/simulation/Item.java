package dev.lapse.simulation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A key's value in the model. A string is one part with no name, and only a list's parts are not sorted by name. */
record Item(List<Part> parts, long deadline) {
    static final long NEVER = Long.MAX_VALUE;
    static final Item ABSENT = new Item(List.of(), NEVER);

    record Part(String name, String value, long deadline) {
        Part(String name, String value) {
            this(name, value, NEVER);
        }

        @Override
        public String toString() {
            return name + "=" + (value.length() > 12 ? value.length() + " bytes" : value) + spelled(deadline);
        }
    }

    static Item string(String value, long deadline) {
        return new Item(List.of(new Part("", value)), deadline);
    }

    boolean exists() {
        return !parts.isEmpty();
    }

    /** A key dies with its last part, if not before. */
    long end() {
        long last = Long.MIN_VALUE;
        for (Part part : parts) {
            last = Math.max(last, part.deadline);
        }
        return Math.min(deadline, last);
    }

    Item withoutPartsDeadAt(long now) {
        List<Part> live = new ArrayList<>(parts);
        return live.removeIf(part -> part.deadline < now) ? holding(live) : this;
    }

    /** Null if there is none. */
    Part part(String name) {
        return parts.stream().filter(part -> part.name.equals(name)).findAny().orElse(null);
    }

    String valueOf(String name) {
        return part(name) == null ? null : part(name).value;
    }

    Item with(Part added) {
        List<Part> more = new ArrayList<>(without(added.name).parts);
        more.add(added);
        more.sort(Comparator.comparing(Part::name));
        return holding(more);
    }

    Item without(String name) {
        return holding(parts.stream().filter(part -> !part.name.equals(name)).toList());
    }

    Item holding(List<Part> others) {
        return new Item(others, deadline);
    }

    Item until(long otherDeadline) {
        return new Item(parts, otherDeadline);
    }

    @Override
    public String toString() {
        return parts + spelled(deadline);
    }

    private static String spelled(long deadline) {
        return deadline == NEVER ? "" : "@" + deadline;
    }
}
