package dev.lapse.cli.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.cli.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is not wrong yet, and would be after a failover or the loss of a member. */
public final class Warnings {
    public static final String LEAD = "Warning: ";

    private static final long MAX_SKEW_MILLIS = 1000;

    private Warnings() {}

    static Optional<String> ofSize(Reading view) {
        int voters = view.voters().size();
        if (voters == 0 || voters % 2 == 1) {
            return Optional.empty();
        }
        return Optional.of(
                voters == 2
                        ? "With 2 members, losing either stops the quorum. Add a third."
                        : Text.format(
                                "%d members outlast no more losses than %d do. Add or remove one.",
                                voters, voters - 1));
    }

    /** By the primary's view. */
    public static Optional<String> ofSilence(Reading primary) {
        List<Reading.Listed> voters = primary.voters();
        List<String> silent = voters.stream()
                .filter(member -> !member.up())
                .map(member -> member.entry().name())
                .toList();
        boolean hasSpare = voters.size() - silent.size() > voters.size() / 2 + 1;
        return silent.isEmpty()
                ? Optional.empty()
                : Optional.of("The primary does not hear from " + String.join(", ", silent) + "."
                        + (hasSpare ? "" : " Writes stop if one more member is lost."));
    }

    public static List<String> ofSettings(List<Profile> members) {
        List<String> warnings = new ArrayList<>();
        Stream.concat(Stream.of(Profile.VERSION), Profile.SETTINGS.stream()).forEach(setting -> {
            Map<String, String> holders = holders(
                    members.stream().filter(member -> member.settings().containsKey(setting)),
                    member -> requireNonNull(member.settings().get(setting)));
            if (holders.size() > 1) {
                warnings.add(holders.entrySet().stream()
                        .map(value -> "\"" + value.getKey() + "\" on " + value.getValue())
                        .collect(Collectors.joining("; ", setting + " is ", ".")));
            }
        });
        members.stream().flatMap(member -> member.gaps().stream()).distinct().forEach(warnings::add);
        return warnings;
    }

    /** It quotes no rules, which have the passwords' hashes. */
    public static List<String> ofUsers(List<Profile> members) {
        List<Profile> known =
                members.stream().filter(member -> !member.users().isEmpty()).toList();
        List<String> warnings = new ArrayList<>();
        known.stream()
                .flatMap(member -> member.users().keySet().stream())
                .distinct()
                .sorted()
                .forEach(user -> {
                    Map<String, String> holders =
                            holders(known.stream(), member -> member.users().getOrDefault(user, ""));
                    if (holders.containsKey("")) {
                        warnings.add("The user " + user + " is missing on " + holders.get("") + ".");
                    } else if (holders.size() > 1) {
                        warnings.add("The user " + user + " has different rules or passwords on "
                                + String.join(" than on ", holders.values()) + ".");
                    }
                });
        return warnings;
    }

    /** Each member's offset is from the same time, so this machine's clock and the round trips play no part. */
    static Optional<String> ofClocks(List<Reading> members) {
        ToLongFunction<Reading> offset = member -> member.info().number("quorum_clock_offset_ms");
        List<Reading> aheadFirst = members.stream()
                .filter(Reading::isCurrent)
                .sorted(Comparator.comparingLong(offset))
                .toList();
        if (aheadFirst.isEmpty()) {
            return Optional.empty();
        }
        Reading ahead = aheadFirst.get(0);
        Reading behind = aheadFirst.get(aheadFirst.size() - 1);
        long skewMillis = offset.applyAsLong(behind) - offset.applyAsLong(ahead);
        return skewMillis <= MAX_SKEW_MILLIS
                ? Optional.empty()
                : Optional.of(Text.format(
                        "The clock of %s is %,.1f s ahead of that of %s. No lock ends early for that, but check their time service.",
                        ahead.name(), skewMillis / 1000.0, behind.name()));
    }

    /** The members that have each value. */
    private static Map<String, String> holders(Stream<Profile> members, Function<Profile, String> value) {
        return members.collect(Collectors.groupingBy(
                value, LinkedHashMap::new, Collectors.mapping(Profile::name, Collectors.joining(", "))));
    }
}
