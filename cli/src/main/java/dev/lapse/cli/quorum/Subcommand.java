package dev.lapse.cli.quorum;

import dev.lapse.cli.text.Text;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What the subcommands share: where they write, and how they end. */
@Command(sortOptions = false, abbreviateSynopsis = true)
public abstract class Subcommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    /** Returns the exit code, or throws {@link QuorumException}. */
    protected abstract int run(PrintWriter out) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        try {
            return run(spec.commandLine().getOut());
        } catch (QuorumException e) {
            spec.commandLine()
                    .getErr()
                    .println(spec.qualifiedName() + ": " + Text.printable(String.valueOf(e.getMessage())));
            return e.exitCode;
        } finally {
            spec.commandLine().getOut().flush();
            spec.commandLine().getErr().flush();
        }
    }
}
