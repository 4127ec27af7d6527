package dev.lapse.cli.cluster;

import dev.lapse.cli.quorum.QuorumException;
import dev.lapse.cli.quorum.Reading;
import dev.lapse.cli.quorum.Subcommand;
import dev.lapse.cli.quorum.Target;
import dev.lapse.cli.quorum.Warnings;
import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code lapse cluster status}. */
@Command(
        name = "status",
        header = "Shows the shards, their slots and moves, and the live counts.",
        description =
                "Asks every shard, and changes nothing. Exits with 0 if all serve, 1 if one does not, and 2 if MEMBER cannot be asked.",
        footerHeading = "%nExamples:%n",
        footer = "  lapse cluster status localhost:7001")
final class StatusCommand extends Subcommand {
    @Mixin
    private Target target = new Target();

    @Override
    protected int run(PrintWriter out) {
        Reading given = Reading.ofNamed(target.address());
        Standing view;
        try {
            // Any member knows the cluster, also while its own shard has no primary.
            view = Standing.of(Shard.of(given), given);
        } catch (WireException e) {
            throw QuorumException.refused("%s", e.getMessage());
        }
        Survey survey = Survey.afresh(view);
        new StatusReport(survey, out).print();
        if (view.hasLeft()) {
            new Console(out).say(Warnings.LEAD, "The shard of " + given.name() + " has left this cluster.");
        }
        return survey.silent().isEmpty() ? 0 : QuorumException.FAILED;
    }
}
