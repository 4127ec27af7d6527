package dev.lapse.bench.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps cores from halting, with loops of the idle scheduling class, which give way to everything else.
 *
 * <p>A busy host wakes a halted virtual core on the real core of the one that woke it. Client and server then share
 * that core for minutes, and each spins on kernel locks that the other holds.
 */
final class AwakeCores implements AutoCloseable {
    /** It ends with the benchmark, however that ends. */
    private static final List<String> LOOP =
            List.of("chrt", "--idle", "0", "sh", "-c", "while kill -0 $PPID; do :; done");

    private final List<Process> loops = new ArrayList<>();
    private final Path log;

    AwakeCores(Rig rig, int cores, Path log) throws IOException {
        this.log = log;
        for (int core = 0; core < cores; core++) {
            loops.add(rig.spawn(LOOP, log));
        }
    }

    @Override
    public void close() throws IOException {
        boolean ran = loops.stream().allMatch(Process::isAlive);
        loops.forEach(Rig::kill);
        if (!ran) {
            throw new IllegalStateException("the cores could not be kept awake: "
                    + Files.readString(log).strip());
        }
    }
}
