package dev.lapse.persistence.snapshot;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A snapshot for a server that has no disk. */
final class SnapshotInMemory implements SnapshotTarget {
    private final List<byte[]> chunks = new ArrayList<>();

    private final AtomicLong account;

    /** It keeps the account up to date with what it holds. */
    SnapshotInMemory(AtomicLong account) {
        this.account = account;
    }

    @Override
    public void write(byte[] data, int offset, int length) {
        account.addAndGet(length);
        chunks.add(Arrays.copyOfRange(data, offset, offset + length));
    }

    @Override
    public void commit() {}

    @Override
    public void discard() {
        chunks.forEach(chunk -> account.addAndGet(-chunk.length));
        chunks.clear();
    }

    /** Reads it from the start, once it is finished. Any number of readers may. */
    public InputStream open() {
        return new SequenceInputStream(Collections.enumeration(
                chunks.stream().map(ByteArrayInputStream::new).toList()));
    }
}
