package dev.lapse.cli.quorum;

import dev.lapse.cli.remote.Address;
import dev.lapse.config.MemberAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A quorum, as it is reached from one of its members. */
public final class Members {
    public static final long POLL_MILLIS = 200;

    /** Several elections. */
    private static final long ELECTION_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Reading given;
    private Reading latest;

    public Members(Reading given) {
        this.given = given;
        this.latest = given;
    }

    public Reading given() {
        return given;
    }

    public Address addressOf(MemberAddress member) {
        return member.equals(given.entry()) ? given.address() : given.address().announced(member.host(), member.port());
    }

    /** Whether this server is, or was, in the same quorum. */
    boolean knows(Reading server) {
        return !server.quorumId().isEmpty() && server.quorumId().equals(given.quorumId());
    }

    /** Waits for an election if need be. */
    public Reading primary() throws InterruptedException {
        if (given.members().isEmpty()) {
            throw QuorumException.refused("%s", given.whyAlone());
        }
        long startNanos = System.nanoTime();
        for (Optional<Reading> found = findPrimary(); ; found = findPrimary()) {
            if (found.isPresent()) {
                latest = found.get();
                return latest;
            } else if (System.nanoTime() - startNanos > ELECTION_NANOS) {
                throw QuorumException.failed(
                        "none of %s answers as the primary. 'lapse quorum status' shows what each one says",
                        latest.memberNames());
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** Asks all at once and takes the first that leads. It follows what they say, as the given one may list only former members. */
    private Optional<Reading> findPrimary() {
        CompletableFuture<Optional<Reading>> found = new CompletableFuture<>();
        CompletableFuture<?>[] asked = latest.members().stream()
                .map(member -> Background.ask(() -> primaryBy(member.entry()))
                        .thenApply(primary -> primary.isPresent() && found.complete(primary)))
                .toArray(CompletableFuture<?>[]::new);
        return found.applyToEither(
                        CompletableFuture.allOf(asked).thenApply(unused -> found.getNow(Optional.empty())),
                        Function.identity())
                .join();
    }

    /** The entry of a server that the user names. That may be by another of its addresses, if it can be asked. */
    Optional<MemberAddress> identify(Address named, Reading primary) {
        return primary.member(named.toString())
                .map(Reading.Listed::entry)
                .or(() -> Reading.attempt(named).filter(this::knows).map(Reading::entry));
    }

    private Optional<Reading> primaryBy(MemberAddress member) {
        return read(member)
                .flatMap(reading -> reading.isPrimary()
                        ? Optional.of(reading)
                        : reading.primary().flatMap(this::read))
                .filter(Reading::isPrimary);
    }

    private Optional<Reading> read(MemberAddress member) {
        return Reading.attempt(addressOf(member)).filter(this::knows);
    }
}
