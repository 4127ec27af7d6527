package dev.lapse.host;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server's folder. Paths are relative to it, with {@code /} between names, and the folder itself is {@code ""}. Any
 * thread may call it.
 *
 * <p>When the machine fails, a file's bytes survive only as far as its last {@link Appender#sync()}, and a name that was
 * created, moved or deleted only if its folder was {@linkplain #syncFolder synced} since.
 */
public interface Disk {
    /** A file that grows at its end. One thread may sync it while another appends. */
    interface Appender extends Closeable {
        /** If it fails, some of the bytes may have been written. */
        void append(byte[] data, int offset, int length) throws IOException;

        void truncate(long length) throws IOException;

        void sync() throws IOException;
    }

    record FileInfo(long bytes, long modifiedMillis) {}

    /** Opens the file at its end, and creates it if there is none. */
    Appender append(String path) throws IOException;

    InputStream read(String path) throws IOException;

    /** Null if there is no such file. */
    @Nullable
    FileInfo info(String path) throws IOException;

    /** The names in a folder, sorted: none if there is no such folder. */
    List<String> list(String folder) throws IOException;

    /** In one step, replacing what is at {@code to}. */
    void move(String from, String to) throws IOException;

    /** Does nothing if there is no such file. */
    void delete(String path) throws IOException;

    /** Does nothing if the folder is there. */
    void createFolder(String folder) throws IOException;

    void syncFolder(String folder) throws IOException;

    /** Takes a lock for as long as this server runs, or returns false if another server has it. */
    boolean tryLock(String path) throws IOException;

    /** Whether another server has this lock now. Asking neither keeps the lock nor creates its file. */
    boolean isLockedByAnother(String path) throws IOException;

    /** The path as an operator would type it. */
    String describe(String path);

    /** Opens an empty file, in place of any that is there. */
    default Appender create(String path) throws IOException {
        delete(path);
        return append(path);
    }
}
