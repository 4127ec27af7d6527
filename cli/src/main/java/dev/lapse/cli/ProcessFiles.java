package dev.lapse.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ConfigFiles;
import dev.lapse.config.ServerSettings;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.LoggerFactory;

/** {@code logfile} and {@code pidfile}, which belong to the process and so not to an embedded server. */
final class ProcessFiles {
    private ProcessFiles() {}

    /** Where the server's messages go. The file is appended to, so it can be rotated by copying and truncating. */
    static PrintStream openLog(Config config) {
        String name = config.get(ServerSettings.LOGFILE);
        if (name.isEmpty()) {
            return System.out;
        }
        Path file = config.resolve(name);
        try {
            return new PrintStream(
                    Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND), true, UTF_8);
        } catch (IOException e) {
            throw new ConfigException("Can't open the log file '" + file + "': " + ConfigFiles.reason(e), e);
        }
    }

    /** A failure is only logged: the stock configuration names a folder that few users may write to. */
    static void writePid(Config config) {
        String name = config.get(ServerSettings.PIDFILE);
        if (name.isEmpty()) {
            return;
        }
        Path file = config.resolve(name);
        try {
            Files.writeString(file, ProcessHandle.current().pid() + "\n");
            file.toFile().deleteOnExit();
        } catch (IOException e) {
            LoggerFactory.getLogger(ProcessFiles.class)
                    .warn("Can't write the pid file '{}': {}", file, ConfigFiles.reason(e));
        }
    }
}
