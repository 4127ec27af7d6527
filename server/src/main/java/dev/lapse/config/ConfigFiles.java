package dev.lapse.config;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds and replaces the files that hold settings and users. */
public final class ConfigFiles {
    private ConfigFiles() {}

    /**
     * Replaces a file's contents so that a crash leaves the old or the new. A symbolic link stays a link and the file
     * keeps its permissions. A new file is private to its owner, since it may hold passwords.
     */
    public static void replace(Path file, byte[] content) throws IOException {
        Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
        Path folder = Objects.requireNonNull(target.getParent());
        boolean posix = folder.getFileSystem().supportedFileAttributeViews().contains("posix");
        Path draft = Files.createTempFile(folder, "." + target.getFileName(), ".tmp");
        try {
            Files.write(draft, content);
            if (posix && Files.exists(target)) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
            }
            sync(draft, posix ? StandardOpenOption.READ : StandardOpenOption.WRITE);
            Files.move(draft, target, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        if (posix) {
            sync(folder, StandardOpenOption.READ);
        }
    }

    private static void sync(Path path, StandardOpenOption mode) throws IOException {
        try (FileChannel channel = FileChannel.open(path, mode)) {
            channel.force(true);
        }
    }

    /** The system's words for a failure. Java's own message is often only the file's name. */
    public static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "No such file or directory";
        }
        if (failure instanceof AccessDeniedException) {
            return "Permission denied";
        }
        return String.valueOf(failure instanceof FileSystemException named ? named.getReason() : failure.getMessage());
    }

    /** The files that an {@code include} names, in order. As in a shell, a wildcard skips names that begin with a dot. */
    static List<Path> expand(Path folder, String pattern) throws IOException {
        if (!hasWildcard(pattern)) {
            return List.of(folder.resolve(pattern));
        }
        List<Path> found = List.of(pattern.startsWith("/") ? folder.resolve("/") : folder);
        for (String part : pattern.split("/", -1)) {
            List<Path> deeper = new ArrayList<>();
            for (Path parent : found) {
                deeper.addAll(hasWildcard(part) ? children(parent, part) : List.of(parent.resolve(part)));
            }
            found = deeper;
        }
        return found.stream().filter(Files::isRegularFile).toList();
    }

    private static boolean hasWildcard(String pattern) {
        return pattern.contains("*") || pattern.contains("?") || pattern.contains("[");
    }

    private static List<Path> children(Path parent, String pattern) throws IOException {
        if (!Files.isDirectory(parent)) {
            return List.of();
        }
        Bytes glob = Bytes.of(pattern.replace("[!", "[^"));
        try (Stream<Path> entries = Files.list(parent)) {
            return entries.map(entry -> String.valueOf(entry.getFileName()))
                    .filter(name -> !name.startsWith(".") || pattern.startsWith("."))
                    .filter(name -> Glob.matches(glob, Bytes.of(name)))
                    .sorted()
                    .map(parent::resolve)
                    .toList();
        }
    }
}
