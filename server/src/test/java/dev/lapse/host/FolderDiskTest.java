package dev.lapse.host;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class FolderDiskTest {
    /** Like Windows, a zip file has no POSIX attributes and cannot open a folder as a file. */
    @Test
    void aFolderThatCannotBeOpenedIsNotSynced(@TempDir Path folder) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(folder.resolve("disk.zip"), Map.of("create", "true"));
                FolderDisk disk = new FolderDisk(zip.getPath("/"))) {
            disk.createFolder("log");
            assertThatThrownBy(() -> FileChannel.open(zip.getPath("/log"))).isInstanceOf(IOException.class);
            assertThatCode(() -> disk.syncFolder("log")).doesNotThrowAnyException();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void elsewhereAFailedSyncIsReported(@TempDir Path folder) throws IOException {
        try (FolderDisk disk = new FolderDisk(folder)) {
            assertThatThrownBy(() -> disk.syncFolder("absent")).isInstanceOf(NoSuchFileException.class);
        }
    }
}
