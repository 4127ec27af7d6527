package dev.lapse.cli;

import dev.lapse.config.Config;
import dev.lapse.config.LogLevel;
import dev.lapse.config.ServerSettings;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** The process's log. Behind SLF4J is the JDK's logging, whose level can change while the server runs. */
public final class Logging {
    /** Held, since the JDK forgets a logger that no one holds, and its level with it. */
    private static final Logger OWN = Logger.getLogger("dev.lapse");

    /** The jar has its libraries under this name, as the server's artifact does. */
    private static final Logger SHADED = Logger.getLogger("dev.lapse.shaded");

    /** Ratis takes every lost connection for an error. A member says in its own words what an operator needs to know. */
    private static final Logger RATIS = Logger.getLogger("org.apache.ratis");

    private Logging() {}

    /** For the commands other than {@code serve}: the servers that the lab starts would drown its output. */
    public static void errorsOnly() {
        sendErrorsTo(System.err);
    }

    static void follow(Config config) {
        sendErrorsTo(ProcessFiles.openLog(config));
        config.watch(ServerSettings.LOGLEVEL, Logging::setLevel);
    }

    private static void sendErrorsTo(PrintStream out) {
        LogManager.getLogManager().reset();
        Logger root = Logger.getLogger("");
        root.setLevel(Level.SEVERE);
        root.addHandler(new Lines(out));
        SHADED.setLevel(Level.SEVERE);
        RATIS.setLevel(Level.OFF);
    }

    private static void setLevel(LogLevel least) {
        OWN.setLevel(
                switch (least) {
                    case DEBUG, VERBOSE -> Level.FINE;
                    case NOTICE -> Level.INFO;
                    case WARNING -> Level.WARNING;
                    case NOTHING -> Level.OFF;
                });
    }

    private static final class Lines extends Handler {
        private static final DateTimeFormatter TIME =
                DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS", Locale.ROOT);

        private final PrintStream out;

        Lines(PrintStream out) {
            this.out = out;
        }

        @Override
        public void publish(LogRecord entry) {
            StringWriter text = new StringWriter();
            PrintWriter lines = new PrintWriter(text);
            lines.println(TIME.format(LocalDateTime.ofInstant(entry.getInstant(), ZoneId.systemDefault())) + " "
                    + nameOf(entry.getLevel()) + " " + entry.getMessage());
            if (entry.getThrown() != null) {
                entry.getThrown().printStackTrace(lines);
            }
            out.print(text);
            flush();
        }

        private static String nameOf(Level level) {
            return switch (level.getName()) {
                case "SEVERE" -> "ERROR";
                case "WARNING" -> "WARN";
                case "INFO" -> "INFO";
                default -> "DEBUG";
            };
        }

        @Override
        public void flush() {
            out.flush();
        }

        @Override
        public void close() {
            flush();
        }
    }
}
