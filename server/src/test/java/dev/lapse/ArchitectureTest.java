package dev.lapse;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> TOP_DOWN = List.of(
            "console",
            "net",
            "replication",
            "persistence",
            "script",
            "command",
            "acl",
            "engine",
            "rdb",
            "keyspace",
            "value",
            "store",
            "resp",
            "config",
            "host",
            "bytes");
    private static final JavaClasses SERVER = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.lapse");

    @Test
    void packagesDependOnlyDownwards() {
        for (int level = 0; level < TOP_DOWN.size(); level++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(level, level + 1))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(Stream.concat(Stream.of("dev.lapse"), Stream.of(packages(0, level)))
                            .toArray(String[]::new))
                    .allowEmptyShould(true)
                    .check(SERVER);
        }
    }

    @Test
    void theEngineKnowsNoSocketsThreadsOrSystemClock() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(TOP_DOWN.indexOf("replication"), TOP_DOWN.indexOf("host")))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.netty..")
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching("java\\..*(Socket|InetAddress).*")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(Thread.class)
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .check(SERVER);
    }

    @Test
    void thereIsNoStaticMutableField() {
        fields().that().areStatic().should().beFinal().check(SERVER);
    }

    private static String[] packages(int from, int to) {
        return TOP_DOWN.subList(from, to).stream()
                .map(name -> "dev.lapse." + name + "..")
                .toArray(String[]::new);
    }
}
