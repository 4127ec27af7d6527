package dev.lapse.cli.quorum;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.text.Console;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code lapse quorum remove}. */
@Command(
        name = "remove",
        header = "Takes a member out, whether it runs or not.",
        description = "A primary hands over first.",
        footerHeading = "%nExamples:%n",
        footer = "  lapse quorum remove localhost:7001 localhost:7003")
final class RemoveCommand extends Subcommand {
    @Mixin
    private Target target = new Target();

    @Parameters(index = "1", paramLabel = "OLD", description = "The member to remove, as status lists it.")
    private String old = "";

    @Override
    protected int run(PrintWriter out) throws InterruptedException {
        Address named = target.other(old);
        Members members = target.reach();
        Console console = new Console(out);
        if (members.given().isRemoved()
                && Reading.attempt(named).filter(Reading::isRemoved).isPresent()) {
            console.say(named + " is out of the quorum already, and can be stopped.");
            return 0;
        }
        Reading primary = members.primary();
        // A silent stranger may be a slip of the finger, so it is not reported as removed.
        String leaving = members.identify(named, primary)
                .orElseThrow(() -> QuorumException.refused(
                        "%s is not a member, or no longer one. The members are %s", named, primary.memberNames()))
                .name();

        Changes changes = new Changes(members, console);
        if (primary.name().equals(leaving)) {
            if (primary.members().size() == 1) {
                throw QuorumException.refused("%s is the only member. Add another first", leaving);
            }
            var unused = changes.handOver(primary, null);
        }
        Reading after = changes.make(
                List.of("REMOVE", leaving), now -> now.member(leaving).isEmpty(), () -> {});
        console.say(
                leaving + " is out of the quorum, and can be stopped. The members are " + after.memberNames() + ".");
        Warnings.ofSize(after).ifPresent(warning -> console.say(Warnings.LEAD, warning));
        return 0;
    }
}
