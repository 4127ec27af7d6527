package dev.lapse.cli;

import dev.lapse.config.Setting;
import dev.lapse.config.Settings;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Objects;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Spec;

/** {@code lapse completion}. */
@Command(
        name = "completion",
        description = "Prints a completion script for bash and zsh.",
        footerHeading = "%nExamples:%n",
        footer = {"  source <(lapse completion)", "  lapse completion > /etc/bash_completion.d/lapse"})
final class CompletionCommand implements Runnable {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public void run() {
        CommandLine lapse = spec.root().commandLine();
        // The server reads its own arguments, so picocli has to be told of them.
        CommandSpec serve =
                Objects.requireNonNull(lapse.getSubcommands().get("serve")).getCommandSpec();
        serve.addPositional(
                PositionalParamSpec.builder().index("0").type(Path.class).build());
        for (Setting<?> setting : Settings.all()) {
            serve.addOption(
                    OptionSpec.builder("--" + setting.name()).type(String.class).build());
        }
        PrintWriter out = spec.commandLine().getOut();
        out.print(AutoComplete.bash(lapse.getCommandName(), lapse));
        out.flush();
    }
}
