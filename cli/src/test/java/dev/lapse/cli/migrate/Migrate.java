package dev.lapse.cli.migrate;

import dev.lapse.cli.testing.Run;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Runs {@code lapse migrate}, and makes things happen at the moment that it prints something. */
final class Migrate {
    private final List<String> arguments;
    private final Map<String, Runnable> events = new HashMap<>();

    private Migrate(String... arguments) {
        this.arguments = new ArrayList<>(List.of(arguments));
    }

    static Migrate with(String... arguments) {
        return new Migrate(arguments);
    }

    static Run run(String... arguments) {
        return with(arguments).run();
    }

    Migrate at(String text, Runnable event) {
        events.put(text, event);
        return this;
    }

    Migrate interruptedAt(String text) {
        return at(text, () -> Thread.currentThread().interrupt());
    }

    Run run() {
        // A busy machine must not reach the limit, unless that is what a test is about.
        if (!arguments.contains("--max-pause")) {
            arguments.addAll(List.of("--max-pause", "30000"));
        }
        StringWriter out = new StringWriter() {
            @Override
            public void flush() {
                List.copyOf(events.keySet()).stream()
                        .filter(toString()::contains)
                        .forEach(text -> events.remove(text).run());
            }
        };
        PrintWriter printer = new PrintWriter(out);
        int exitCode = new CommandLine(new MigrateCommand())
                .setOut(printer)
                .setErr(printer)
                .execute(arguments.toArray(String[]::new));
        Thread.interrupted();
        if (!events.isEmpty()) {
            throw new AssertionError("It never printed " + events.keySet() + ":\n" + out);
        }
        return new Run(exitCode, out.toString(), "");
    }
}
