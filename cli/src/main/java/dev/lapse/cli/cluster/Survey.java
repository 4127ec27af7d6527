package dev.lapse.cli.cluster;

import dev.lapse.cli.quorum.Background;
import dev.lapse.cli.quorum.QuorumException;
import dev.lapse.cli.quorum.Reading;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.WireException;
import dev.lapse.host.Endpoint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What all shards of a cluster said at about one time.
 *
 * @param silent why each of the others gave no answer
 */
record Survey(List<Standing> shards, Map<Listing, String> silent) {
    private record Answer(@Nullable Standing standing, String failure) {}

    /** The shards that the first of these lists. Those that are given are not asked again, and keep their logins. */
    static Survey of(Standing first, Standing... others) {
        return of(first, Stream.concat(Stream.of(first), Stream.of(others)).toList());
    }

    /** By the list of a member that need not be a primary. */
    static Survey afresh(Standing lister) {
        return of(lister, List.of());
    }

    private static Survey of(Standing first, List<Standing> known) {
        Map<Listing, CompletableFuture<Answer>> asked = new LinkedHashMap<>();
        for (Listing listing : first.listings()) {
            asked.put(
                    listing,
                    Background.ask(() -> known.stream()
                            .filter(given -> !given.hasLeft()
                                    && listing.has(given.primary().entry()))
                            .findFirst()
                            .map(given -> new Answer(given, ""))
                            .orElseGet(() -> ask(listing, first))));
        }
        List<Standing> shards = new ArrayList<>();
        Map<Listing, String> silent = new LinkedHashMap<>();
        asked.forEach((listing, future) -> {
            Answer answer = future.join();
            if (answer.standing() == null) {
                silent.put(listing, answer.failure());
            } else if (!answer.standing().hasLeft()) {
                shards.add(answer.standing());
            }
        });
        shards.sort(Comparator.comparing(
                shard -> Integer.toUnsignedLong(shard.slots().nextSetBit(0))));
        return new Survey(shards, silent);
    }

    /** Refuses unless every shard has answered. */
    List<Standing> whole() {
        if (!silent.isEmpty()) {
            throw QuorumException.refused(
                    "%s",
                    silent.entrySet().stream()
                            .map(shard ->
                                    "the shard of " + shard.getKey().name() + " does not serve: " + shard.getValue())
                            .collect(Collectors.joining("; ")));
        }
        return shards;
    }

    private static Answer ask(Listing listing, Standing lister) {
        String failure = "";
        for (Endpoint member : listing.members()) {
            try {
                Address address = lister.shard().members().given().address().announced(member.host(), member.port());
                Standing standing = Shard.of(Reading.of(address)).read();
                if (standing.clusterId().equals(lister.clusterId())) {
                    return new Answer(standing, "");
                }
                failure = "the server at " + address + " is not in this cluster";
            } catch (WireException | QuorumException e) {
                failure = String.valueOf(e.getMessage());
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
        return new Answer(null, failure);
    }
}
