package dev.lapse.cli.cluster;

import dev.lapse.cli.quorum.QuorumException;
import dev.lapse.cli.quorum.Subcommand;
import dev.lapse.cli.quorum.Target;
import dev.lapse.cli.remote.Access;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.text.Console;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code lapse cluster remove}. */
@Command(
        name = "remove",
        header = "Moves a shard's slots to the others, and takes it out of the cluster.",
        description = "The shard then redirects every client, and its members can be stopped.",
        footerHeading = "%nExamples:%n",
        footer = "  lapse cluster remove 127.0.0.1:7001 127.0.0.1:7002")
final class RemoveCommand extends Subcommand {
    @Parameters(
            index = "0",
            paramLabel = "OLD",
            description = "Any member of the shard to remove, as host:port or as a redis:// or rediss:// URI.")
    private String removed = "";

    @Parameters(
            index = "1",
            paramLabel = "MEMBER",
            description = "Any member of a shard that stays, as host:port, or as a URI if it takes another login.")
    private String staying = "";

    @Mixin
    private Access access = new Access();

    @Override
    protected int run(PrintWriter out) throws InterruptedException {
        Target target = new Target(removed, access);
        Address named = target.other(staying);
        Standing leaver = Shard.named(target.address());
        Standing member = Shard.named(named);
        if (member.id().equals(leaver.id())) {
            throw QuorumException.refused(
                    "%s and %s are of the same shard. Name a member of one that stays", target.address(), named);
        } else if (member.hasLeft() || !member.clusterId().equals(leaver.clusterId())) {
            throw QuorumException.refused("%s is not in the cluster of %s", named, target.address());
        }
        Console console = new Console(out);
        Resharding resharding =
                Resharding.afterMovesUnderWay(Survey.of(member, leaver).whole(), console);
        if (resharding.shards().stream().noneMatch(shard -> shard.id().equals(leaver.id()))) {
            resharding = resharding.with(leaver);
        }
        if (!leaver.hasLeft()) {
            List<Plan.Move> moves = Plan.emptying(leaver.id(), resharding.holdings());
            resharding.check(moves);
            resharding.make(moves);
            leaver.shard().order("LEAVE");
        }
        resharding.awaitAgreement();
        console.say("The shard of " + leaver.name()
                + " has left the cluster. It redirects every client, and its members can be stopped.");
        return 0;
    }
}
