package dev.lapse.cli.testing;

import dev.lapse.cli.Logging;
import dev.lapse.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import picocli.CommandLine;

/** What a command printed, and how it ended. */
public record Run(int exitCode, String out, String err) {
    public static Run of(Object command, String... arguments) {
        Logging.errorsOnly();
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = new CommandLine(command)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Run(exitCode, out.toString(), err.toString());
    }

    /** {@code lapse} in a JVM of its own, for what depends on signals or the environment. */
    public static ProcessBuilder process(String... arguments) {
        return Jvm.quick().running(Main.class, arguments);
    }

    /** The output without its line breaks and padding. */
    public String prose() {
        return out.replaceAll("\\s+", " ");
    }
}
