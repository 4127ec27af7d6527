package dev.lapse.acl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UserFilesTest extends NodeTest {
    @TempDir
    Path folder;

    private TestNode startWithAclFile(String text, String password) throws IOException {
        return world.start(
                "--aclfile",
                Files.writeString(folder.resolve("users.acl"), text).toString(),
                "--requirepass",
                password);
    }

    @Test
    void readsAFileAsWindowsSavesIt() throws IOException {
        TestNode server = startWithAclFile(
                "\ufeffuser ann on >p\"w +get ~a\r\n\r\n# note\r\nUSER\tbob  on nopass (+set ~b)\r\n", "");
        server.connect().run("AUTH ann 'p\"w'", "GET a", "AUTH bob x", "SET b 1");
    }

    @Test
    void requirepassStillGuardsADefaultUserThatTheFileLeavesOut() throws IOException {
        TestNode server = startWithAclFile("user ann on", "pw");
        server.connect().expectError("GET a", "NOAUTH").run("AUTH pw", "ACL LOAD");
        server.connect().expectError("GET a", "NOAUTH");
    }

    @Test
    void savesAndLoadsEveryUser() throws IOException {
        TestNode server = startWithAclFile("", "");
        TestClient admin = server.connect().run("ACL SETUSER ann on >pw +get \"~\\xff'\" (+set %W~b &c)", "ACL SAVE");
        Object saved = admin.call("ACL LIST");
        admin.run("ACL SETUSER ann +ping", "ACL SETUSER bob on nopass");
        TestClient ann = server.connect().run("AUTH ann pw", "PING");
        TestClient bob = server.connect().run("AUTH bob x");

        admin.run("ACL LOAD").expect("ACL LIST", saved);

        ann.expectError("PING", "NOPERM").run("GET \"\\xff'\"");
        assertThat(bob.isClosed()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user bob >my hunter2",
                "user bob #hunter2",
                "user ann",
                ">hunter2 on",
                "user",
                "user bob (>hunter2"
            })
    void aFileWithAMistakeChangesNothing(String line) throws IOException {
        TestClient admin = startWithAclFile("", "").connect();
        Files.writeString(folder.resolve("users.acl"), "user ann on\n" + line);
        assertThat(admin.call("ACL LOAD").toString())
                .contains("users.acl, line 2")
                .doesNotContain("hunter2");
        admin.expect("ACL USERS", List.of("default"));
    }

    @Test
    void usersCannotComeFromBothPlaces() {
        assertThatThrownBy(() -> world.start("--aclfile", "users.acl", "--user", "ann", "on"))
                .hasMessageContaining("not from both");
    }

    @Test
    void aRuleThatCannotBeEnforcedStopsTheStartAndIsNamed() {
        assertThatThrownBy(() -> startWithAclFile("user ann on >hunter2 ~* weekdays +@all", ""))
                .hasMessageContainingAll("line 1", "'weekdays'")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void rulesAboutWhatLapseLacksAreKept() throws IOException {
        TestClient admin = startWithAclFile("user ann on nopass ~* alldbs +@all -@json -ft.search -arset +arget|k", "")
                .connect();
        admin.run("ACL SAVE", "ACL LOAD", "AUTH ann x", "SET k v");
        assertThat(folder.resolve("users.acl")).content().contains("+@all -@json -ft.search -arset +arget|k");
    }
}
