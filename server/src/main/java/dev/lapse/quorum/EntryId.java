package dev.lapse.quorum;

/**
 * Names an entry, and with it the data as of that entry.
 *
 * @param reign a random number that a primary draws each time that it takes over
 * @param sequence how many entries count up to and with this one
 */
record EntryId(long reign, long sequence) {
    static final EntryId NONE = new EntryId(0, 0);
}
