package dev.lapse.engine.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** The versions that a server reports. */
public final class Version {
    /** The Redis whose behaviour Lapse has. Clients choose features by it. */
    public static final String REDIS = "7.4.0";

    /** The Valkey whose snapshots Lapse reads. A Valkey primary picks the format by the version that it is told. */
    public static final String VALKEY = "9.0.0";

    public static final String LAPSE = read();

    private Version() {}

    private static String read() {
        try (InputStream in = Objects.requireNonNull(Version.class.getResourceAsStream("/dev/lapse/version.txt"))) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
