package dev.lapse.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** Holds directories that are copied and changed in any order against plain arrays. */
class DirectoryTest {
    private static final int LENGTH = 50;

    @SuppressWarnings("ArrayRecordComponent") // Members are never compared.
    private record Member(Directory directory, int[] model) {}

    @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
    void aCopyKeepsWhatItsOriginalHad(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Member> members = new ArrayList<>(List.of(new Member(new Directory(), new int[LENGTH])));
        for (int step = 0; step < 5000; step++) {
            // Most steps go to one member, so that its notes run out while copies are still deferred.
            Member member = members.get(random.nextInt(50) == 0 ? random.nextInt(members.size()) : 0);
            Member other = members.get(random.nextInt(members.size()));
            int at = random.nextInt(LENGTH);
            switch (random.nextInt(1000)) {
                case 0 -> {
                    member.directory.resize(at);
                    Arrays.fill(member.model, at, LENGTH, 0);
                }
                case 1 -> {
                    int quarter = member.directory.length() / 4;
                    member.directory.move(quarter, quarter / 2, quarter);
                    System.arraycopy(member.model, quarter, member.model, quarter / 2, quarter);
                }
                case 2, 3, 4, 5 -> checkSuspects(member, other);
                case 6, 7, 8, 9 -> checkSuspects(other, member);
                default -> {
                    member.model[at] = random.nextInt();
                    member.directory.set(at, member.model[at]);
                }
            }
            if (random.nextInt(40) == 0) {
                members.add(new Member(member.directory.copy(), member.model.clone()));
            }
            assertThat(other.directory.peek(at)).isEqualTo(other.model[at]);
        }
        members.forEach(member -> assertThat(
                        IntStream.range(0, LENGTH).map(member.directory::get).toArray())
                .isEqualTo(member.model));
    }

    @Test
    void aLongArrayIsRarelySearchedForWhatOneScriptHasChanged() {
        Directory directory = new Directory();
        directory.resize(100_000);
        int searches = 0;
        for (int index = 0; index < 10_000; index++) {
            Directory copy = directory.copy();
            // A search would not find this write, since it changes nothing.
            directory.set(index, 0);
            List<Integer> suspects = new ArrayList<>();
            copy.forEachSuspect(directory, suspects::add);
            searches += suspects.isEmpty() ? 1 : 0;
        }
        assertThat(searches).isZero();
    }

    private static void checkSuspects(Member member, Member other) {
        List<Integer> suspects = new ArrayList<>();
        member.directory.forEachSuspect(other.directory, suspects::add);
        assertThat(suspects)
                .doesNotHaveDuplicates()
                .filteredOn(at -> member.model[at] != 0 && member.model[at] != other.model[at])
                .hasSize((int) IntStream.range(0, LENGTH)
                        .filter(at -> member.model[at] != 0 && member.model[at] != other.model[at])
                        .count());
    }
}
