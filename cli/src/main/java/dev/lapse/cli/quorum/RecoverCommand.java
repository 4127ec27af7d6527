package dev.lapse.cli.quorum;

import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Text;
import dev.lapse.config.ConfigException;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.ratis.Recovery;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lapse quorum recover}. */
@Command(
        name = "recover",
        header = "Makes a quorum of one from a stopped member's folder, after a majority is gone for good.",
        description =
                "Acknowledged writes that this member lacked are lost, so take the one that 'lapse quorum status' shows"
                        + " as furthest on. The former members are shut out, and must not be started on their folders again.",
        footerHeading = "%nExamples:%n",
        footer = {"  lapse quorum recover /var/lib/lapse", "  lapse quorum recover --address 10.0.0.7:6379 copy"})
final class RecoverCommand extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "The member's dir.")
    private Path dir = Path.of("");

    @Option(
            names = "--address",
            paramLabel = "HOST:PORT",
            description = "Its new entry, if it is to run at another address.")
    private @Nullable String address;

    @Override
    protected int run(PrintWriter out) {
        Recovery.Result result;
        try {
            result = Recovery.recover(dir, address == null ? null : MemberAddress.parse(address));
        } catch (ConfigException | ConsensusException e) {
            throw QuorumException.refused("%s", String.valueOf(e.getMessage()));
        }
        MemberAddress member = result.member();
        Console console = new Console(out);
        console.say(Text.format(
                "%s is now a quorum of one, %s, with the %s that its log had.",
                dir, member.name(), Text.count(result.lastIndex() + 1, "entry", "entries")));
        out.println();
        console.say(
                "Writes that only the other members had are lost, even acknowledged ones. A lock that is held may look free,"
                        + " and a counter of fencing tokens may have gone back. Before clients connect, wait out your longest lock,"
                        + " and raise such counters. The last writes may be ones that no client was told of.");
        out.println();
        console.say("Start it with its other settings as before, and without quorum-members:");
        out.println(Text.format(
                "  lapse serve --dir %s --port %d --quorum-address %s",
                quoted(dir.toString()), member.port(), quoted(member.toString())));
        out.println();
        List<String> others = result.formerMembers().stream()
                .filter(former -> !former.equals(member))
                .map(MemberAddress::name)
                .toList();
        console.say((others.isEmpty()
                        ? ""
                        : "Start no former member (" + String.join(", ", others)
                                + ") on its old folder: a majority of those would serve as a second quorum. ")
                + "Start servers on empty folders, and join them with 'lapse quorum add'.");
        return 0;
    }

    private static String quoted(String word) {
        return word.matches("[\\w./:@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
