package dev.lapse.faults;

import dev.lapse.host.Threads;
import dev.lapse.testing.Patience;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Real processes on the real log, with wrong clocks. By default the primary is killed, paused and isolated once. With
 * {@code -Dfaults.minutes=30}, faults of every kind then hit any member for so long.
 */
@EnabledOnOs(value = OS.LINUX, disabledReason = "needs signals, and all of 127/8 on loopback")
@Isolated
class FaultsTest {
    private static final int WORKERS = 8;
    private static final int WRITES_OF_PROGRESS = 30;

    private final SplittableRandom random = new SplittableRandom(Long.getLong("faults.seed", 1));
    private final List<Worker> workers = new ArrayList<>();
    private final Map<Fault, Integer> inflicted = new EnumMap<>(Fault.class);

    @Test
    void allThatClientsHearIsLinearizable(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        try (Processes quorum = new Processes(folder)) {
            for (MemberProcess member : quorum.members) {
                member.start();
            }
            quorum.awaitPrimary();
            for (int n = 0; n < WORKERS; n++) {
                workers.add(new Worker("worker" + n, quorum.members, random.split()));
            }
            List<Thread> threads = workers.stream().map(Thread::new).toList();
            threads.forEach(Thread::start);
            try {
                inflictFaults(quorum);
            } finally {
                workers.forEach(worker -> worker.running = false);
                Threads.join(threads);
            }
            judge(quorum);
        }
    }

    private void inflictFaults(Processes quorum) throws IOException, InterruptedException {
        long endNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(Long.getLong("faults.minutes", 0));
        for (Fault fault : List.of(Fault.KILL, Fault.PAUSE, Fault.ISOLATE)) {
            inflict(quorum, fault, true);
        }
        while (System.nanoTime() - endNanos < 0) {
            inflict(quorum, List.of(Fault.values()).get(random.nextInt(Fault.values().length)), random.nextBoolean());
        }
        awaitProgress();
    }

    private void inflict(Processes quorum, Fault fault, boolean onPrimary) throws IOException, InterruptedException {
        awaitProgress();
        MemberProcess primary = quorum.awaitPrimary();
        MemberProcess victim = onPrimary ? primary : quorum.members.get(random.nextInt(quorum.members.size()));
        System.out.println(
                LocalTime.now(ZoneOffset.UTC) + " " + fault + " " + victim.entry + ", under " + primary.entry);
        fault.inflict(quorum, primary, victim, this::awaitProgress);
        inflicted.merge(fault, 1, Integer::sum);
    }

    private void awaitProgress() {
        long wanted = acknowledged() + WRITES_OF_PROGRESS;
        Patience.await("writes to be acknowledged").until(() -> acknowledged() >= wanted);
    }

    private long acknowledged() {
        return workers.stream().mapToLong(worker -> worker.acknowledged.get()).sum();
    }

    private void judge(Processes quorum) {
        MemberProcess primary = quorum.awaitPrimary();
        Verdict verdict = new Verdict(
                workers.stream().flatMap(worker -> worker.steps.stream()).toList());
        verdict.requireOnlyExpectedErrors();
        verdict.requireALinearizableCounter(Long.parseLong((String) primary.ask(10_000, "GET", Worker.COUNTER)));
        verdict.requireEachJobOnce((List<?>) primary.ask(10_000, "LRANGE", Worker.QUEUE, 0, -1));
        int grants = verdict.requireExclusiveLocks();
        Patience.await("the members to have the same data")
                .until(
                        () -> quorum.members.stream()
                                .map(member -> member.ask(10_000, "DEBUG", "DIGEST"))
                                .distinct()
                                .toList(),
                        digests -> digests.size() == 1 && digests.get(0) instanceof String);
        long unknown = verdict.steps().stream().filter(Worker.Step::isUnknown).count();
        System.out.println(verdict.steps().size() + " requests, " + unknown + " without an answer, " + grants
                + " grants; " + inflicted);
    }
}
