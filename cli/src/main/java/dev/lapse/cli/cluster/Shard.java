package dev.lapse.cli.cluster;

import dev.lapse.cli.quorum.Members;
import dev.lapse.cli.quorum.QuorumException;
import dev.lapse.cli.quorum.Reading;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One shard, reached through whichever member is its primary at the time. */
record Shard(Members members) {
    /** What the next primary, or the same one a moment later, may not say. */
    private static final Pattern PASSING =
            Pattern.compile("refused \\w+: (TRYAGAIN|READONLY|CLUSTERDOWN|LOADING|BUSY|ERR That is not another shard)");

    /** The shard of a server that the user has named, as it is now. Any trouble is a refusal. */
    static Standing named(Address address) throws InterruptedException {
        Shard shard = of(Reading.ofNamed(address));
        try {
            return shard.read();
        } catch (WireException | QuorumException e) {
            throw QuorumException.refused(
                    "the shard of %s does not serve: %s", address, String.valueOf(e.getMessage()));
        }
    }

    static Shard of(Reading member) {
        if (!member.info().isLapse()) {
            throw QuorumException.refused(
                    "%s is %s, not Lapse", member.address(), member.info().product());
        } else if (!member.info().isCluster()) {
            throw QuorumException.refused(
                    "%s is not in cluster mode. Start it with --cluster-enabled yes", member.address());
        }
        return new Shard(new Members(member));
    }

    /** Waits for one election at most. */
    Standing read() throws InterruptedException {
        return Standing.of(this, members.primary());
    }

    /** Waits for a failover or a restart. */
    Standing await() throws InterruptedException {
        for (Patience patience = new Patience(); ; ) {
            try {
                return read();
            } catch (WireException | QuorumException e) {
                patience.pause("the shard of " + members.given().name() + " does not serve: " + e.getMessage());
            }
        }
    }

    /** Sends a {@code CLUSTER} command that does no harm if it arrives twice. */
    void order(Object... words) throws InterruptedException {
        Patience patience = new Patience();
        for (String trouble = offer(await(), List.of(words));
                trouble != null;
                trouble = offer(await(), List.of(words))) {
            patience.pause(trouble);
        }
    }

    /** Sends a {@code CLUSTER} command once. Returns null if it was taken, or else a trouble that may pass. */
    static @Nullable String offer(Standing standing, List<?> words) {
        try (Wire wire = Wire.open(standing.primary().address())) {
            wire.call(Stream.concat(Stream.of("CLUSTER"), words.stream()).toArray());
            return null;
        } catch (WireException e) {
            if (e.isRefusal() && !PASSING.matcher(e.getMessage()).find()) {
                throw QuorumException.failed("%s", e.getMessage());
            }
            return e.getMessage();
        }
    }
}
