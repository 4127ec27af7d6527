package dev.lapse;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.lapse.engine.Engine;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.DatabaseContents;
import dev.lapse.keyspace.contents.PerishableKeys;
import dev.lapse.keyspace.expiry.Gate;
import dev.lapse.keyspace.expiry.Reaper;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> TOP_DOWN = List.of(
            "embed",
            "console",
            "net",
            "cluster",
            "quorum",
            "replication",
            "persistence",
            "script",
            "lua",
            "command",
            "acl",
            "engine",
            "rdb",
            "keyspace",
            "journal",
            "value",
            "loop",
            "store",
            "resp",
            "consensus",
            "config",
            "host",
            "bytes");
    static final JavaClasses SERVER = new ClassFileImporter()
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

    /** A handler is given a {@link Call}, which leads to the whole engine. Those are the only two ways up. */
    @Test
    void theEnginesPackagesDependOnlyDownwards() {
        List<String> topDown = List.of("dispatch", "pubsub", "client", "memory", "table", "report");
        for (int level = 0; level < topDown.size(); level++) {
            Stream<String> above = topDown.subList(0, level).stream().map(name -> "dev.lapse.engine." + name);
            noClasses()
                    .that()
                    .resideInAPackage("dev.lapse.engine." + topDown.get(level))
                    .and()
                    .doNotBelongToAnyOf(Call.class, Command.class, Family.class, NewerEffect.class)
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(
                            Stream.concat(Stream.of("dev.lapse.engine"), above).toArray(String[]::new))
                    .check(SERVER);
        }
    }

    @Test
    void noTypeKnowsAnother() {
        for (String type : List.of("string", "hash", "list", "set", "zset", "stream")) {
            noClasses()
                    .that()
                    .resideInAPackage("dev.lapse.value.*")
                    .and()
                    .resideOutsideOfPackage("dev.lapse.value." + type)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage("dev.lapse.value." + type)
                    .check(SERVER);
        }
    }

    @Test
    void onlyTypesKnowTheirLayouts() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.lapse.value..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.lapse.value.layout")
                .check(SERVER);
    }

    /** Java has no way to open a class to its neighbouring packages alone. */
    @Test
    void noOneGetsPastTheGate() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.lapse.keyspace..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(DatabaseContents.class, PerishableKeys.class, Gate.class, Reaper.class)
                .orShould()
                .accessFieldWhere(describe(
                        "it is the keyspace's own",
                        access -> access.getTargetOwner().isEquivalentTo(Keyspace.class)
                                || access.getTargetOwner().isEquivalentTo(Database.class)))
                .check(SERVER);
    }

    @Test
    void noClassKeepsTheEngineForOneOrTwoOfItsParts() {
        List<JavaClass> keepers = SERVER.stream()
                .filter(type -> type.getFields().stream()
                        .anyMatch(field -> field.getRawType().isEquivalentTo(Engine.class)))
                .toList();

        // The one builds it, and the other hands it to the classes of a shard.
        assertThat(keepers)
                .filteredOn(type -> partsUsedBy(type) <= 2)
                .extracting(JavaClass::getSimpleName)
                .containsExactlyInAnyOrder("Node", "Parts");
    }

    @Test
    void theEngineKnowsNoSocketsThreadsOrSystemClock() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(TOP_DOWN.indexOf("cluster"), TOP_DOWN.indexOf("host")))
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

    private static long partsUsedBy(JavaClass type) {
        return SERVER.stream()
                .filter(other -> other.equals(type) || other.getName().startsWith(type.getName() + "$"))
                .flatMap(own -> own.getMethodCallsFromSelf().stream())
                .filter(call -> call.getTargetOwner().isEquivalentTo(Engine.class))
                .map(JavaMethodCall::getName)
                .distinct()
                .count();
    }
}
