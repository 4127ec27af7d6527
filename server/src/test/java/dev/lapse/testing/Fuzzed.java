package dev.lapse.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The base of a parser's fuzz test. The ordinary suite replays the seeds without Jazzer, whose agent would go on to
 * instrument every later test in the JVM.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class Fuzzed {
    protected abstract Stream<byte[]> seeds() throws Exception;

    /** Throws unless the input is either refused in good order or taken whole. */
    protected abstract void check(byte[] input) throws Exception;

    @ParameterizedTest(name = "seed {index}")
    @MethodSource("seeds")
    public void replay(byte[] input) throws Exception {
        check(input);
    }

    @MethodSource("seeds")
    @EnabledIfEnvironmentVariable(named = "JAZZER_FUZZ", matches = "1")
    @FuzzTest(maxDuration = "10m")
    public void fuzz(byte[] input) throws Exception {
        check(input);
    }

    protected static Stream<byte[]> texts(String... texts) {
        return Stream.of(texts).map(text -> text.getBytes(ISO_8859_1));
    }
}
