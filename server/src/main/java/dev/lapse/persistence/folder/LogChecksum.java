package dev.lapse.persistence.folder;

import java.util.zip.CRC32C;

/**
 * Redis's log has no checksums, so Lapse adds them as annotations: {@code #SUM:bytes:crc} covers the bytes since the
 * one before. A stretch of another length is not judged, since Redis may have appended to it or an operator edited it.
 */
final class LogChecksum {
    private static final String PREFIX = "#SUM:";

    private final CRC32C crc = new CRC32C();
    private long bytes;

    static boolean isChecksum(String annotation) {
        return annotation.startsWith(PREFIX);
    }

    void add(byte[] data, int offset, int length) {
        crc.update(data, offset, length);
        bytes += length;
    }

    long bytes() {
        return bytes;
    }

    /** The annotation for this stretch. The next stretch starts. */
    String finish() {
        String annotation = PREFIX + bytes + ":" + Long.toHexString(crc.getValue());
        crc.reset();
        bytes = 0;
        return annotation;
    }

    /** Judges this stretch. The next stretch starts. */
    boolean contradicts(String annotation) {
        boolean sameLength = annotation.startsWith(PREFIX + bytes + ":");
        return !finish().equals(annotation) && sameLength;
    }
}
