package dev.lapse.cli;

import dev.lapse.cli.audit.AuditCommand;
import dev.lapse.cli.cluster.ClusterCommand;
import dev.lapse.cli.lab.LabCommand;
import dev.lapse.cli.migrate.MigrateCommand;
import dev.lapse.cli.quorum.QuorumCommand;
import dev.lapse.engine.report.Version;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code lapse} command. */
@Command(
        name = "lapse",
        description = "A Redis-compatible server for data that expires.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.VersionText.class,
        footerHeading = "%nExamples:%n",
        footer = {
            "  lapse serve --port 6380",
            "  lapse lab",
            "  lapse audit redis://localhost:6379",
            "  lapse migrate redis://localhost:6379 redis://localhost:6380",
            "  lapse quorum status localhost:7001",
            "  lapse cluster status localhost:7001",
            "  lapse serve --help"
        },
        subcommands = {
            ServeCommand.class,
            PingCommand.class,
            LabCommand.class,
            AuditCommand.class,
            MigrateCommand.class,
            QuorumCommand.class,
            ClusterCommand.class,
            CompletionCommand.class
        })
public final class Main {
    private static final List<String> ABOUT_OPTIONS = List.of("-h", "--help", "-V", "--version");

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        List<String> words = Arrays.asList(arguments);
        // The server reads its own arguments, as redis-server does, and starts sooner without picocli's classes.
        if (words.indexOf("serve") == 0 && (words.size() == 1 || !ABOUT_OPTIONS.contains(words.get(1)))) {
            System.exit(ServeCommand.serve(words.subList(1, words.size())));
        }
        // So does a probe that has no options.
        if (words.indexOf("ping") == 0
                && words.size() <= 2
                && !words.get(words.size() - 1).startsWith("-")) {
            System.exit(new PingCommand(words.size() == 2 ? words.get(1) : null).call());
        }
        Logging.errorsOnly();
        System.exit(new CommandLine(new Main())
                .setParameterExceptionHandler(Main::explainMisuse)
                .execute(arguments));
    }

    /** Picocli quotes the argument that it cannot place, which may be a URI with a password. */
    private static int explainMisuse(ParameterException misuse, String[] arguments) {
        CommandLine command = misuse.getCommandLine();
        command.getErr().println(String.valueOf(misuse.getMessage()).replaceAll("://.*@", "://"));
        command.usage(command.getErr());
        return command.getCommandSpec().exitCodeOnInvalidInput();
    }

    static final class VersionText implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"lapse " + Version.LAPSE + " (behaves as Redis " + Version.REDIS + ")"};
        }
    }
}
