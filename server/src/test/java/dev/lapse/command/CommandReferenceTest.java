package dev.lapse.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.testing.NodeTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Keeps the command reference equal to the command table. With {@code -Dlapse.writeDocs=true} it rewrites the page. */
class CommandReferenceTest extends NodeTest {
    private static final Path PAGE = Path.of("../docs/commands.md");

    @Test
    void theReferenceIsUpToDate() throws IOException {
        StringBuilder page = new StringBuilder("""
                # Commands

                Every command that Lapse has. This page is generated from the command table, and
                [compatibility](compatibility.md) lists where they differ from Redis 7.4.
                """);
        for (Group group : Group.values()) {
            page.append("\n## ")
                    .append(group.spelling())
                    .append("\n\n| Command | Writes | What it does |\n|---|---|---|\n");
            node.engine()
                    .commands()
                    .withSubcommands()
                    .filter(command ->
                            command.group() == group && !command.name().equals("help"))
                    .filter(command -> command.subcommands().isEmpty() || command.accepts(1))
                    .sorted(Comparator.comparing(CommandReferenceTest::usage))
                    .forEach(command -> page.append(row(command)));
        }
        if (Boolean.getBoolean("lapse.writeDocs")) {
            Files.writeString(PAGE, page);
        }
        assertThat(PAGE).as("run this test with -Dlapse.writeDocs=true").hasContent(page.toString());
    }

    private static String usage(Command command) {
        return (command.fullName().replace('|', ' ').toUpperCase(Locale.ROOT) + " " + command.syntax()).strip();
    }

    private static String row(Command command) {
        return "| `" + usage(command).replace("|", "\\|") + "` | " + (command.has(Flag.WRITE) ? "yes" : "") + " | "
                + command.summary() + " |\n";
    }
}
