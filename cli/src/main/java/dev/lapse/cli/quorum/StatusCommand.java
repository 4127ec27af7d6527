package dev.lapse.cli.quorum;

import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code lapse quorum status}. */
@Command(
        name = "status",
        header = "Shows the members, and what would go wrong after a failover.",
        description =
                "Asks every member, and changes nothing. Exits with 0 if the quorum serves, 1 if it does not, and 2 if MEMBER cannot be asked.",
        footerHeading = "%nExamples:%n",
        footer = "  lapse quorum status localhost:7001")
final class StatusCommand extends Subcommand {
    @Mixin
    private Target target = new Target();

    @Override
    protected int run(PrintWriter out) {
        Survey survey = Survey.of(target.reach());
        new StatusReport(survey, out).print();
        return survey.serves() ? 0 : QuorumException.FAILED;
    }
}
