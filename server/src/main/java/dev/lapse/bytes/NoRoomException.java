package dev.lapse.bytes;

/** The memory budget refuses an allocation. It is thrown only where nothing has changed yet, so the server goes on. */
public final class NoRoomException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public NoRoomException(long bytes) {
        super("there is no room for " + bytes + " more bytes", null, false, false);
    }
}
