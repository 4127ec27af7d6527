package dev.lapse.persistence.snapshot;

import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.host.Disk;
import dev.lapse.loop.Host;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds snapshots in transit, and keys that wait for their place in one. The start of each is in memory and, where there
 * is a disk, the rest in a file.
 */
public final class Spools {
    private static final Logger LOG = LoggerFactory.getLogger(Spools.class);
    private static final int IN_MEMORY_BYTES = 4 << 20;

    private final MemoryBudget budget;
    private final Host host;
    private final Config config;
    private final @Nullable Disk disk;
    private final AtomicLong memoryBytes = new AtomicLong();
    private final Executor lane;

    public Spools(MemoryBudget budget, Host host, Config config, @Nullable Disk disk) {
        this.budget = budget;
        this.host = host;
        this.config = config;
        this.disk = disk;
        this.lane = host.workers().lane("spool");
        budget.countBuffers(memoryBytes::get);
    }

    /** Throws if they have outgrown the memory of a server that has no disk. */
    public void requireRoom() throws IOException {
        if (disk == null && memoryBytes.get() > IN_MEMORY_BYTES && !budget.hasRoomToWork(0)) {
            throw new IOException("there is no memory for the snapshot, and this server has no disk");
        }
    }

    public Spool create() {
        return new Spool(prefix() + host.randomId() + ".rdb");
    }

    /** For slow work on a spool. A release that follows waits for it. */
    public Executor lane() {
        return lane;
    }

    /** Removes the files of syncs that a crash cut short. */
    public void removeLeftovers() {
        try {
            List<String> names = disk == null ? List.of() : disk.list("");
            names.stream().filter(name -> name.startsWith(prefix())).forEach(this::deleteInBackground);
        } catch (IOException e) {
            LOG.warn("Cannot look for the files of unfinished syncs: {}", e.toString());
        }
    }

    /** The port keeps servers that share a folder from removing each other's files. */
    private String prefix() {
        return "temp-sync-" + config.get(ServerSettings.PORT) + "-";
    }

    /** Freeing a large file takes long. */
    private void deleteInBackground(String path) {
        Disk folder = Objects.requireNonNull(disk);
        lane.execute(() -> {
            try {
                folder.delete(path);
            } catch (IOException e) {
                LOG.warn("Cannot remove {}: {}", folder.describe(path), e.toString());
            }
        });
    }

    /** One snapshot. It is written and committed, then read any number of times, and then released. */
    public final class Spool implements SnapshotTarget {
        private final String path;
        private final List<byte[]> head = new ArrayList<>();
        private @Nullable SnapshotFile tail;
        private long headBytes;

        private Spool(String path) {
            this.path = path;
        }

        @Override
        public void write(byte[] data, int offset, int length) throws IOException {
            if (disk == null || headBytes < IN_MEMORY_BYTES) {
                memoryBytes.addAndGet(length);
                head.add(Arrays.copyOfRange(data, offset, offset + length));
                headBytes += length;
                return;
            }
            if (tail == null) {
                tail = SnapshotFile.scratch(disk, path);
            }
            tail.write(data, offset, length);
        }

        @Override
        public void commit() throws IOException {
            if (tail != null) {
                tail.commit();
            }
        }

        @Override
        public void discard() throws IOException {
            freeHead();
            if (tail != null) {
                tail.discard();
            }
        }

        public InputStream open() throws IOException {
            InputStream start = new SequenceInputStream(Collections.enumeration(
                    head.stream().map(ByteArrayInputStream::new).toList()));
            return disk == null || tail == null ? start : new SequenceInputStream(start, disk.read(path));
        }

        /** On a worker's thread, at any stage. */
        void delete() throws IOException {
            discard();
            if (disk != null && tail != null) {
                disk.delete(path);
            }
        }

        /** For a spool that was committed, once its readers are closed. */
        public void release() {
            freeHead();
            if (tail != null) {
                deleteInBackground(path);
            }
        }

        private void freeHead() {
            head.forEach(chunk -> memoryBytes.addAndGet(-chunk.length));
            head.clear();
        }
    }
}
