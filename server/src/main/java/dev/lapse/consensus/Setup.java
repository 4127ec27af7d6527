package dev.lapse.consensus;

import dev.lapse.config.MemberAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a member opens its log with.
 *
 * @param dir the server's folder. The log keeps all of its files in {@link #LOG_FOLDER} under it
 * @param founders read only while there is no log. A server that is not among them waits to be added
 * @param listenHost with {@code listenPort}, where it listens for the other members
 * @param keyFile a PEM file with the private key and certificate that all members share. With it they talk over TLS, and
 *     only to those who have it
 * @param seed a synced file, relative to {@code dir}, that a lone founder takes over as its first snapshot
 * @param wake gives the engine a turn, from any thread
 */
public record Setup(
        Path dir,
        MemberAddress self,
        List<MemberAddress> founders,
        String listenHost,
        int listenPort,
        @Nullable Path keyFile,
        @Nullable String seed,
        Runnable wake) {
    /** Has all that a member keeps, and is there before the log is opened. */
    public static final String FOLDER = "quorum";

    public static final String LOG_FOLDER = FOLDER + "/log";
}
