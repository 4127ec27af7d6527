package dev.lapse.persistence;

/** How far the journal has got onto disks, for the clients that wait for that. */
public interface Durability {
    boolean isLogOn();

    /** Whether the log is synced up to this position of the journal. A sync that ends gives the engine a turn. */
    boolean isDurableAt(long position);

    /** Syncs the log soon. */
    void requestSync();

    /** How many other members of a quorum have synced their logs that far. */
    default int membersAt(long position) {
        return 0;
    }

    /** Looks out for the other members to get further. */
    default void askMembers() {}
}
