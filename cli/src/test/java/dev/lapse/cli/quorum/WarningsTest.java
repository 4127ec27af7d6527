package dev.lapse.cli.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WarningsTest {
    @Test
    void anEvenSizeBuysNothing() {
        assertThat(List.of(1, 3, 5))
                .allSatisfy(size -> assertThat(Warnings.ofSize(view(size, 0))).isEmpty());
        assertThat(Warnings.ofSize(view(2, 0)).orElseThrow()).contains("losing either");
        assertThat(Warnings.ofSize(view(4, 0)).orElseThrow()).contains("no more losses than 3");
    }

    @Test
    void aSilentMemberIsUrgentOnlyIfNoOtherCanBeSpared() {
        assertThat(Warnings.ofSilence(view(5, 0))).isEmpty();
        assertThat(Warnings.ofSilence(view(5, 1))).hasValue("The primary does not hear from m0:1.");
        assertThat(Warnings.ofSilence(view(5, 2)).orElseThrow()).contains("m0:1, m1:1. Writes stop");
    }

    @Test
    void settingsAreGroupedByValueAndWhatIsUnknownDoesNotDiffer() {
        List<Profile> members = List.of(
                new Profile(
                        "a", Map.of(Profile.VERSION, "1", "maxmemory", "0", "databases", "16"), Map.of(), List.of()),
                new Profile(
                        "b", Map.of(Profile.VERSION, "1", "maxmemory", "9", "databases", "16"), Map.of(), List.of()),
                new Profile("c", Map.of(Profile.VERSION, "2"), Map.of(), List.of("No settings.")));

        assertThat(Warnings.ofSettings(members))
                .containsExactly(
                        "The version is \"1\" on a, b; \"2\" on c.",
                        "maxmemory is \"0\" on a; \"9\" on b.",
                        "No settings.");
    }

    @Test
    void usersAreNamedWithoutTheirRules() {
        List<Profile> members = List.of(
                new Profile("a", Map.of(), Map.of("default", "on #1", "worker", "on", "same", "on"), List.of()),
                new Profile("b", Map.of(), Map.of("default", "on #2", "same", "on"), List.of()),
                new Profile("unknown", Map.of(), Map.of(), List.of()));

        assertThat(Warnings.ofUsers(members))
                .containsExactly(
                        "The user default has different rules or passwords on a than on b.",
                        "The user worker is missing on b.");
    }

    /** The offset is the quorum's time less the machine's, and means nothing on a member that is out of touch. */
    @Test
    void clocksAreComparedByTheirOffsets() {
        Reading right = reading("quorum_address:right:1\nlive_keys:0\nquorum_clock_offset_ms:20");
        Reading close = reading("quorum_address:close:1\nlive_keys:0\nquorum_clock_offset_ms:-900");
        Reading fast = reading("quorum_address:fast:1\nlive_keys:0\nquorum_clock_offset_ms:-4980");
        Reading cutOff = reading("quorum_address:cut:1\nquorum_clock_offset_ms:60000");

        assertThat(Warnings.ofClocks(List.of(right, close, cutOff))).isEmpty();
        assertThat(Warnings.ofClocks(List.of(right, fast, close)).orElseThrow())
                .startsWith("The clock of fast:1 is 5.0 s ahead of that of right:1.");
    }

    private static Reading view(int size, int silent) {
        return reading(IntStream.range(0, size)
                .mapToObj(i -> "member%d:address=m%d:1,votes=1,up=%d".formatted(i, i, i < silent ? 0 : 1))
                .collect(Collectors.joining("\n")));
    }

    private static Reading reading(String info) {
        return new Reading(Address.loopback(1), new Info(info));
    }
}
