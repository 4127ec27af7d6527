package dev.lapse.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** Holds relatives that are edited, compacted and freed in any order against maps. */
class ChunksTest {
    private record Member(Chunks chunks, Map<Integer, Bytes> model) {}

    @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
    void eachRelativeKeepsItsOwnContentsAndAllMemoryComesBack(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Memory memory = new Memory(new CheckedPages());
        ChunkPool pool = memory.chunks();
        List<Member> members = new ArrayList<>();
        for (int step = 0; step < 4000; step++) {
            if (members.isEmpty() || random.nextInt(400) == 0) {
                members.add(new Member(new Chunks(pool), new HashMap<>()));
                members.get(members.size() - 1).chunks.hold();
            }
            Member member = members.get(random.nextInt(members.size()));
            switch (random.nextInt(150)) {
                case 0 -> members.add(new Member(member.chunks.share(), new HashMap<>(member.model)));
                case 1 -> {
                    check(member);
                    members.removeIf(other -> other.chunks.equals(member.chunks));
                    member.chunks.release();
                }
                case 2, 3, 4 -> pool.compact(random.nextInt(100), random.nextBoolean());
                case 5, 6 -> pool.freeSome();
                default -> change(member, random);
            }
            pool.collect();
        }
        members.forEach(ChunksTest::check);
        members.forEach(member -> member.chunks.release());
        while (pool.freeSome() || pool.compact(1, false)) {
            assertThat(memory.usedBytes()).isZero();
        }
        assertThat(memory.pageBytes()).isZero();
    }

    @Test
    void aLargeValueIsFreedInStepsAndCompactionGivesItsPagesBack() {
        Memory memory = new Memory(PageSource.HEAP);
        Chunks kept = new Chunks(memory.chunks());
        Chunks dropped = new Chunks(memory.chunks());
        kept.hold();
        for (int i = 0; i < 5000; i++) {
            (i % 10 == 0 ? kept : dropped).add(4000);
        }
        memory.chunks().collect();
        assertThat(memory.transientBytes()).isGreaterThan(4000 * 4000);

        int steps = 0;
        while (memory.chunks().freeSome() || memory.chunks().compact(64, false)) {
            steps++;
        }
        assertThat(steps).isGreaterThan(10);
        assertThat(memory.pageBytes()).isLessThan(3 << 20);
    }

    private static void change(Member member, SplittableRandom random) {
        Chunks chunks = member.chunks;
        List<Integer> ids = List.copyOf(member.model.keySet());
        byte[] content = new byte[1 + random.nextInt(random.nextInt(100) == 0 ? 40_000 : 200)];
        random.nextBytes(content);
        int choice = ids.isEmpty() ? 0 : random.nextInt(7);
        int id = choice < 3 ? chunks.add(content.length) : ids.get(random.nextInt(ids.size()));
        assertThat(member.model.containsKey(id)).isEqualTo(choice >= 3);
        if (choice >= 5) {
            chunks.remove(id);
            member.model.remove(id);
            return;
        }
        if (content.length > chunks.capacity(id)) {
            chunks.resize(id, content.length);
        }
        chunks.edit(id).put(chunks.start(id), content);
        member.model.put(id, Bytes.wrap(content));
    }

    private static void check(Member member) {
        Chunks chunks = member.chunks;
        member.model.forEach(
                (id, content) -> assertThat(chunks.copyOut(chunks.page(id), chunks.start(id), content.length()))
                        .isEqualTo(content));
    }
}
