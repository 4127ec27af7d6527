package dev.lapse.cli.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The command that starts another JVM on the tests' class path. */
public record Jvm(List<String> command) {
    public static Jvm with(String... flags) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new Jvm(List.of(java, "-cp", System.getProperty("java.class.path"))).and(flags);
    }

    /** Without the optimising compiler, which a short run does not repay. */
    public static Jvm quick(String... flags) {
        return with(flags).and("-XX:TieredStopAtLevel=1");
    }

    /** Started by a program that takes the command after its own arguments. */
    public Jvm under(String... wrapper) {
        return new Jvm(List.of(wrapper)).and(command.toArray(String[]::new));
    }

    /** Its errors go with its output. */
    public ProcessBuilder running(Class<?> main, String... arguments) {
        return new ProcessBuilder(and(main.getName()).and(arguments).command).redirectErrorStream(true);
    }

    private Jvm and(String... words) {
        List<String> longer = new ArrayList<>(command);
        longer.addAll(List.of(words));
        return new Jvm(longer);
    }
}
