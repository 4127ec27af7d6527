package dev.lapse.cli.quorum;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import dev.lapse.config.MemberAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What one member said of itself and its quorum. */
public record Reading(Address address, Info info) {
    /** A member answers within three seconds, whatever becomes of the others. */
    public static final int PATIENCE_MILLIS = 5000;

    /** A member as another sees it. */
    public record Listed(MemberAddress entry, boolean votes, boolean up, long lagEntries) {}

    public static Reading of(Address address) {
        try (Wire wire = Wire.open(address, PATIENCE_MILLIS)) {
            return new Reading(address, wire.info());
        }
    }

    /** Of a server that the user has named. */
    public static Reading ofNamed(Address address) {
        try {
            return of(address);
        } catch (WireException e) {
            throw QuorumException.refused("%s", e.getMessage());
        }
    }

    static Reading ofMember(Address address) {
        Reading reading = ofNamed(address);
        if (!reading.info.isQuorumMember()) {
            throw QuorumException.refused(
                    "%s is not a member of a quorum. docs/quorum.md says how to make it one", address);
        }
        return reading;
    }

    /** Empty if it does not answer. */
    static Optional<Reading> attempt(Address address) {
        try {
            return Optional.of(of(address));
        } catch (WireException e) {
            return Optional.empty();
        }
    }

    public MemberAddress entry() {
        return MemberAddress.parse(info.text("quorum_address"));
    }

    public String name() {
        return entry().name();
    }

    /** Empty until it belongs to a quorum. */
    public String quorumId() {
        return info.text("quorum_id");
    }

    /** Why it cannot tell of the data, or empty. */
    String trouble() {
        return info.text("quorum_trouble");
    }

    /** It lists no members at once, and has that as its trouble a moment later. */
    boolean isRemoved() {
        return members().isEmpty() && (trouble().isEmpty() || trouble().contains("has been removed"));
    }

    /** For one that lists no members. */
    String whyAlone() {
        return name() + (isRemoved() ? " has been removed from its quorum" : " is in no quorum yet: " + trouble());
    }

    Optional<MemberAddress> primary() {
        return Optional.of(info.text("quorum_primary"))
                .filter(entry -> !entry.isEmpty())
                .map(MemberAddress::parse);
    }

    /** A member leaves its counts out unless a majority has just vouched for them. */
    boolean isCurrent() {
        return info.has("live_keys") && trouble().isEmpty();
    }

    boolean isPrimary() {
        return isCurrent() && primary().equals(Optional.of(entry()));
    }

    public List<Listed> members() {
        return info.numbered("member").values().stream()
                .map(line -> new Listed(
                        MemberAddress.parse(line.text("address")),
                        line.number("votes") == 1,
                        line.number("up") == 1,
                        line.number("lag_entries")))
                .toList();
    }

    List<Listed> voters() {
        return members().stream().filter(Listed::votes).toList();
    }

    Optional<Listed> member(String name) {
        return members().stream()
                .filter(member -> member.entry().name().equalsIgnoreCase(name))
                .findFirst();
    }

    String memberNames() {
        return members().stream().map(member -> member.entry().name()).collect(Collectors.joining(", "));
    }
}
