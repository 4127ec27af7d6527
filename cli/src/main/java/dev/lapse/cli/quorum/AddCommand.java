package dev.lapse.cli.quorum;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Room;
import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Text;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code lapse quorum add}. */
@Command(
        name = "add",
        header = "Has a waiting server catch up, and then gives it a vote.",
        description =
                "Start NEW on an empty dir, with its own address as --quorum-address and the members' other settings.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  lapse serve --port 7004 --dir four --quorum-address 127.0.0.1:7004 &",
            "  lapse quorum add 127.0.0.1:7001 127.0.0.1:7004"
        })
final class AddCommand extends Subcommand {
    /** For a newcomer that has its vote, and shows no sign of getting the data. */
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(60);

    @Mixin
    private Target target = new Target();

    @Parameters(
            index = "1",
            paramLabel = "NEW",
            description = "The server to add, as host:port, or as a URI if it takes another login.")
    private String added = "";

    @Override
    protected int run(PrintWriter out) throws InterruptedException {
        Address named = target.other(added);
        Members members = target.reach();
        Reading newcomer = Reading.ofNamed(named);
        Reading primary = members.primary();
        requireWaiting(newcomer, members);
        Console console = new Console(out);
        if (!votesIn(primary, newcomer)) {
            check(newcomer, primary, console);
            console.say(Text.format(
                    "%s gets %s of data from %s.",
                    newcomer.name(), Text.size(primary.info().dataBytes()), primary.name()));
        }
        Reading after = new Changes(members, console)
                .make(
                        List.of("ADD", newcomer.entry().toString()),
                        now -> votesIn(now, newcomer),
                        () -> Reading.attempt(named).map(AddCommand::progress).ifPresent(console::progress));
        awaitCurrent(named, console);
        console.say(newcomer.name() + " has caught up, and votes. The members are " + after.memberNames() + ".");
        Warnings.ofSize(after).ifPresent(warning -> console.say(Warnings.LEAD, warning));
        return 0;
    }

    private static boolean votesIn(Reading primary, Reading server) {
        return primary.voters().stream().anyMatch(member -> member.entry().equals(server.entry()));
    }

    private static void requireWaiting(Reading newcomer, Members members) {
        if (!newcomer.info().isQuorumMember()) {
            throw QuorumException.refused(
                    "%s is not waiting to join. Start Lapse there on an empty dir, with --quorum-address %s",
                    newcomer.address(), newcomer.address());
        }

        if (!newcomer.quorumId().isEmpty() && !members.knows(newcomer)) {
            throw QuorumException.refused(
                    "%s belongs to another quorum. To join this one it needs an empty dir", newcomer.address());
        }
    }

    private static void check(Reading newcomer, Reading primary, Console console) {
        Optional<String> shortfall = Room.shortfall(
                newcomer.address(), newcomer.info(), primary.info().dataBytes());
        if (shortfall.isPresent()) {
            throw QuorumException.refused("%s", shortfall.get());
        }
        Profile has = Profile.of(newcomer);
        Profile needs = Profile.of(primary);
        if (has.databases() > 0 && has.databases() < needs.databases()) {
            throw QuorumException.refused(
                    "%s has %d databases, and %s only %d. Start it with as many",
                    primary.name(), needs.databases(), newcomer.name(), has.databases());
        }
        // Users that were changed by command come with the log, so they are compared only afterwards, by status.
        Warnings.ofSettings(List.of(needs, has)).forEach(warning -> console.say(Warnings.LEAD, warning));
    }

    /** A member votes once the log is on its disk, and serves once that is in its memory. */
    private static void awaitCurrent(Address address, Console console) throws InterruptedException {
        long movedNanos = System.nanoTime();
        String before = "";
        while (true) {
            Reading newcomer = Reading.attempt(address)
                    .orElseThrow(() -> QuorumException.failed(
                            "%s has been added, but does not answer to this login now. 'lapse quorum status' shows more",
                            address));
            if (newcomer.isCurrent()) {
                return;
            }
            String state = progress(newcomer);
            if (!state.equals(before)) {
                before = state;
                movedNanos = System.nanoTime();
            } else if (System.nanoTime() - movedNanos > STALL_NANOS) {
                throw QuorumException.failed(
                        "%s has been added, but does not catch up: %s", address, newcomer.trouble());
            }
            console.progress(state);
            Thread.sleep(Members.POLL_MILLIS);
        }
    }

    private static String progress(Reading newcomer) {
        long stored = Math.max(
                newcomer.info().number("quorum_commit_index"), newcomer.info().number("quorum_snapshot_index"));
        return stored < 0
                ? "Waiting for the first entries, or for a snapshot to arrive whole"
                : Text.format(
                        "%s of the log on its disk, and %s of data in its memory",
                        Text.count(stored + 1, "entry", "entries"),
                        Text.size(newcomer.info().dataBytes()));
    }
}
