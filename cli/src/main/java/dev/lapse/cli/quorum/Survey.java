package dev.lapse.cli.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.cli.remote.WireException;
import dev.lapse.config.MemberAddress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What all members of a quorum said at about one time.
 *
 * @param view the primary's reading, or else a current follower's, or else the given member's
 */
record Survey(Reading given, Reading view, Map<MemberAddress, Answer> answers) {
    /** A listed member's own account, or why there is none. */
    record Answer(@Nullable Reading reading, @Nullable Profile profile, String failure) {}

    static Survey of(Members members) {
        Reading given = members.given();
        Map<MemberAddress, Answer> asked = new HashMap<>();
        askAll(given, members, asked);
        // The given member may not have heard of the latest changes.
        Reading view = asked.values().stream()
                .flatMap(answer -> Stream.ofNullable(answer.reading()))
                .filter(Reading::isCurrent)
                .max(Comparator.comparing(Reading::isPrimary))
                .orElse(given);
        askAll(view, members, asked);
        Map<MemberAddress, Answer> answers = new LinkedHashMap<>();
        view.members().forEach(listed -> answers.put(listed.entry(), requireNonNull(asked.get(listed.entry()))));
        return new Survey(given, view, answers);
    }

    /** A follower's word is as good as the primary's, which may be out of reach from here. */
    boolean serves() {
        return view.isCurrent() && view.primary().isPresent() && !view.isRemoved();
    }

    List<Reading> readings() {
        return answers.values().stream()
                .flatMap(answer -> Stream.ofNullable(answer.reading()))
                .toList();
    }

    List<Profile> profiles() {
        return answers.values().stream()
                .flatMap(answer -> Stream.ofNullable(answer.profile()))
                .toList();
    }

    private static void askAll(Reading view, Members members, Map<MemberAddress, Answer> asked) {
        view.members().stream()
                .map(Reading.Listed::entry)
                .filter(member -> !asked.containsKey(member))
                .collect(Collectors.toMap(Function.identity(), member -> Background.ask(() -> ask(member, members))))
                .forEach((member, answer) -> asked.put(member, answer.join()));
    }

    private static Answer ask(MemberAddress member, Members members) {
        try {
            Reading reading = Reading.of(members.addressOf(member));
            // One that has lost its folder has no id until it is added again.
            boolean belongs =
                    reading.info().isQuorumMember() && (reading.quorumId().isEmpty() || members.knows(reading));
            return belongs
                    ? new Answer(reading, Profile.of(reading), "")
                    : new Answer(null, null, "the server at " + reading.address() + " is not in this quorum");
        } catch (WireException e) {
            return new Answer(null, null, e.getMessage());
        }
    }
}
