package dev.lapse.cli.cluster;

import dev.lapse.cli.quorum.QuorumException;
import dev.lapse.cli.quorum.Subcommand;
import dev.lapse.cli.quorum.Target;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Text;
import dev.lapse.config.MemberAddress;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code lapse cluster add}. */
@Command(
        name = "add",
        header = "Joins an empty shard to a cluster, and evens the slots out.",
        description =
                "Start the members of the new shard on empty dirs, with --cluster-enabled yes and the other shards' settings.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  lapse serve --port 7002 --dir two --cluster-enabled yes &",
            "  lapse cluster add 127.0.0.1:7001 127.0.0.1:7002"
        })
final class AddCommand extends Subcommand {
    @Mixin
    private Target target = new Target();

    @Parameters(
            index = "1",
            paramLabel = "NEW",
            description = "Any member of the shard to add, as host:port, or as a URI if it takes another login.")
    private String added = "";

    @Override
    protected int run(PrintWriter out) throws InterruptedException {
        Address named = target.other(added);
        Standing member = Shard.named(target.address());
        Standing newcomer = Shard.named(named);
        if (member.hasLeft()) {
            throw QuorumException.refused(
                    "the shard of %s has left its cluster. Name a member that is in it", member.name());
        } else if (member.id().equals(newcomer.id())) {
            throw QuorumException.refused("%s and %s are of the same shard", target.address(), named);
        }
        boolean joined = newcomer.clusterId().equals(member.clusterId()) && !newcomer.hasLeft();
        if (!joined) {
            requireEmpty(newcomer);
        }
        // A shard knows that it has joined before the others do.
        List<Standing> present = (joined ? Survey.of(newcomer, member) : Survey.of(member)).whole();
        Console console = new Console(out);
        Resharding resharding = Resharding.afterMovesUnderWay(present, console);
        List<Plan.Holding> holdings = new ArrayList<>(resharding.holdings());
        if (!joined) {
            resharding = resharding.with(newcomer);
            holdings.add(new Plan.Holding(newcomer.id(), new BitSet(), 0));
        }
        List<Plan.Move> moves = Plan.evening(holdings);
        resharding.check(moves);
        if (!joined) {
            MemberAddress host = member.shard().await().primary().entry();
            newcomer.shard().order("MEET", host.host(), host.port());
            console.say("The shard of " + newcomer.name() + " has joined the cluster.");
        }
        resharding.make(moves);
        resharding.awaitAgreement();
        console.say(Text.format(
                "The cluster has %d shards, and that of %s has %,d slots.",
                holdings.size(),
                newcomer.name(),
                newcomer.shard().await().slots().cardinality()));
        return 0;
    }

    private static void requireEmpty(Standing newcomer) {
        long keys = newcomer.primary().info().storedKeys();
        if (newcomer.listings().size() > 1 && !newcomer.hasLeft()) {
            throw QuorumException.refused("the shard of %s belongs to another cluster", newcomer.name());
        } else if (keys > 0) {
            throw QuorumException.refused(
                    "the shard of %s is not empty: it has %,d %s", newcomer.name(), keys, keys == 1 ? "key" : "keys");
        }
    }
}
