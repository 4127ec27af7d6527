package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;

/** The syntaxes of settings that say where data is kept. */
final class PathSyntaxes {
    private PathSyntaxes() {}

    /** A name inside {@code dir}, which cannot lead out of it. */
    record FileName(String complaint) implements Syntax.Word<String> {
        @Override
        public String read(Bytes word) {
            String name = word.toString();
            if (name.isEmpty()
                    || name.equals(".")
                    || name.equals("..")
                    || name.contains("/")
                    || name.contains("\\")
                    || name.contains("\0")) {
                throw new ConfigException(complaint);
            }
            return name;
        }

        @Override
        public String hint() {
            return "file name";
        }
    }

    /** An existing folder. Redis changes into each {@code dir} that it reads, so a relative one starts at the last. */
    static final class Folder implements Syntax<Path> {
        @Override
        public Path parse(List<Bytes> words, Path previous) {
            String name = Syntaxes.TEXT.parse(words, "");
            try {
                Path folder = previous.resolve(name).toRealPath();
                if (name.isEmpty() || !Files.isDirectory(folder)) {
                    throw new ConfigException("Not a directory");
                }
                return folder;
            } catch (IOException e) {
                throw new ConfigException(ConfigFiles.reason(e), e);
            } catch (InvalidPathException e) {
                throw new ConfigException(e.getReason(), e);
            }
        }

        @Override
        public List<Bytes> format(Path folder) {
            return List.of(Bytes.of(folder.toString()));
        }

        @Override
        public boolean isList() {
            return false;
        }

        @Override
        public String hint() {
            return "folder";
        }
    }
}
