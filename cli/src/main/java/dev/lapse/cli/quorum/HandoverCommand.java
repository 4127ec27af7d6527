package dev.lapse.cli.quorum;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.text.Console;
import dev.lapse.config.MemberAddress;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code lapse quorum handover}. */
@Command(
        name = "handover",
        header = "Makes another member the primary, without losing a request.",
        footerHeading = "%nExamples:%n",
        footer = {"  lapse quorum handover localhost:7001", "  lapse quorum handover one:6379 two:6379"})
final class HandoverCommand extends Subcommand {
    @Mixin
    private Target target = new Target();

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "HEIR",
            description = "Default: the member that is furthest on.")
    private @Nullable String heir;

    @Override
    protected int run(PrintWriter out) throws InterruptedException {
        Address named = heir == null ? null : target.other(heir);
        Members members = target.reach();
        Reading primary = members.primary();
        MemberAddress wanted = named == null ? null : entryOf(named, members, primary);
        Console console = new Console(out);
        if (primary.entry().equals(wanted)) {
            console.say(primary.name() + " is the primary already.");
        } else {
            console.say(new Changes(members, console).handOver(primary, wanted).name() + " is the primary.");
        }
        return 0;
    }

    private static MemberAddress entryOf(Address named, Members members, Reading primary) {
        return members.identify(named, primary)
                .filter(entry -> primary.member(entry.name()).isPresent())
                .orElseThrow(() -> QuorumException.refused(
                        "%s is not a member. The members are %s", named, primary.memberNames()));
    }
}
