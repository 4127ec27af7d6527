package dev.lapse;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The JVM passes over a compiler hint whose method has been renamed, and the server is slower without a word. */
class JvmOptionsTest {
    private static final String HINT = "-XX:CompileCommand=dontinline,";

    @Test
    void eachMethodThatIsNamedExists() throws IOException {
        List<String> named = Files.readAllLines(Path.of("../packaging/jvm.options")).stream()
                .filter(line -> line.startsWith(HINT))
                .map(line -> line.substring(HINT.length()))
                .toList();
        List<String> methods = ArchitectureTest.SERVER.stream()
                .flatMap(type -> type.getMethods().stream())
                .map(method -> method.getOwner().getName() + "::" + method.getName())
                .toList();

        // The wildcard is for handlers, whose classes the JVM makes as it runs.
        assertThat(named).hasSizeGreaterThan(1).contains("dev.lapse.command.*::accept");
        assertThat(methods)
                .containsAll(named.stream().filter(name -> !name.contains("*")).toList());
    }
}
