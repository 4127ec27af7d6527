package dev.lapse.lua;

/** What the functions of one source share: its name, and the memory of their code. */
public final class Chunk extends Collectable {
    private static final int MAX_NAME_LETTERS = 59;
    private static final int MAX_QUOTED_LETTERS = 43;

    private final String name;
    private long bytes;

    public Chunk(String name) {
        this.name = name;
    }

    /** As it was given. */
    public String name() {
        return name;
    }

    /** For messages. A name that starts with {@code =} or {@code @} stands for itself, and any other is source text. */
    public String shortName() {
        if (name.startsWith("=") || name.startsWith("@")) {
            return name.substring(1, Math.min(name.length(), 1 + MAX_NAME_LETTERS));
        }
        String line = name.lines().findFirst().orElse("");
        String shown = line.substring(0, Math.min(line.length(), MAX_QUOTED_LETTERS));
        return "[string \"" + shown + (shown.length() < name.length() ? "..." : "") + "\"]";
    }

    public void grow(Heap heap, long moreBytes) {
        heap.allocate(moreBytes);
        bytes += moreBytes;
    }

    @Override
    long visit(HeapWalk walk) {
        return bytes;
    }
}
