package dev.lapse.quorum;

import dev.lapse.config.ConfigException;
import dev.lapse.consensus.Setup;
import dev.lapse.host.Disk;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.snapshot.SnapshotFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a member has to know before it has read its log: its own entry, its clock's offset and the users. */
final class MemberFile {
    enum Field {
        ADDRESS,
        CLOCK_OFFSET_MS,
        USERS;

        private String key() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(MemberFile.class);
    private static final String PATH = Setup.FOLDER + "/member.properties";

    private final Disk disk;
    private final Executor lane;
    private final Properties fields = new Properties();
    private final AtomicBoolean failed = new AtomicBoolean();

    /** Only the lane uses it. */
    private boolean warned;

    MemberFile(Disk disk, Executor lane) {
        this.disk = disk;
        this.lane = lane;
    }

    void read() throws IOException {
        if (disk.info(PATH) != null) {
            try (InputStream file = disk.read(PATH)) {
                fields.load(file);
            } catch (IllegalArgumentException e) {
                throw damage(e);
            }
        }
    }

    <T> Optional<T> get(Field field, Function<String, T> parser) {
        try {
            return Optional.ofNullable(fields.getProperty(field.key())).map(parser);
        } catch (IllegalArgumentException | ConfigException e) {
            throw damage(e);
        }
    }

    /** Writes the file in the background, if this changes it. */
    void set(Field field, String value) {
        if (!value.equals(fields.setProperty(field.key(), value))) {
            save();
        }
    }

    /** Writes the file again if the last attempt failed. */
    void retry() {
        if (failed.getAndSet(false)) {
            save();
        }
    }

    private void save() {
        Properties copy = (Properties) fields.clone();
        lane.execute(() -> write(copy));
    }

    private void write(Properties content) {
        try {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            content.store(text, null);
            SnapshotFile.store(disk, PATH, new ByteArrayInputStream(text.toByteArray()));
            warned = false;
        } catch (IOException e) {
            failed.set(true);
            if (!warned) {
                LOG.warn("Cannot write {}: {}", disk.describe(PATH), DataException.reason(e));
            }
            warned = true;
        }
    }

    private ConfigException damage(RuntimeException cause) {
        return new ConfigException(
                disk.describe(PATH) + " is damaged. Delete it: the quorum's log has all that it held.", cause);
    }
}
