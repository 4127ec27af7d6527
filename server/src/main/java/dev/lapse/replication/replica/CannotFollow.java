package dev.lapse.replication.replica;

import java.io.IOException;

/** The primary sent something that this replica cannot apply. Unlike a broken link, trying again would not help. */
final class CannotFollow extends IOException {
    private static final long serialVersionUID = 1;

    CannotFollow(String cause) {
        super(cause);
    }
}
