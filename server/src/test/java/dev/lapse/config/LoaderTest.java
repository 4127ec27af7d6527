package dev.lapse.config;

import static dev.lapse.config.PersistenceSettings.SAVE;
import static dev.lapse.config.ServerSettings.PORT;
import static dev.lapse.config.ServerSettings.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoaderTest {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private Config load(String text, String... options) throws IOException {
        return Config.fromArguments(
                Stream.concat(Stream.of(write("redis.conf", text).toString()), Stream.of(options))
                        .toList());
    }

    @Test
    void readsAFileAsWindowsSavesIt() throws IOException {
        Config config =
                load("\ufeffPORT 7000\r\n\r\n  # it's a comment\r\n\tSlaveOf\tdb 6380 \r\nrequirepass \"pä ß\\xff\"");
        assertThat(config.get(PORT)).isEqualTo(7000);
        assertThat(config.get(ReplicationSettings.REPLICAOF)).contains(new PrimaryAddress("db", 6380));
        assertThat(config.get(AccessSettings.REQUIREPASS).quoted()).isEqualTo("\"p\\xc3\\xa4 \\xc3\\x9f\\xff\"");
    }

    @Test
    void optionsComeAfterTheFile() throws IOException {
        Config config = load(
                "port 1\ntimeout 2", "--port", "3", "--port 4", "--save", "--requirepass", "--x y", "--bind", "a -b");
        assertThat(config.get(PORT)).isEqualTo(4);
        assertThat(config.get(TIMEOUT)).isEqualTo(2);
        assertThat(config.get(SAVE)).isEmpty();
        assertThat(config.get(AccessSettings.REQUIREPASS)).hasToString("--x y");
        assertThat(config.get(ServerSettings.BIND)).containsExactly("a", "-b");
    }

    @Test
    void saveLinesReplaceTheDefaultsAndAddUp() throws IOException {
        assertThat(load("save 1 2\nsave 3 4", "--save", "5 6").text(SAVE)).hasToString("1 2 3 4 5 6");
        assertThat(load("save 1 2\nsave \"\"\nsave 3 4").text(SAVE)).hasToString("3 4");
    }

    @Test
    void includesInOrderFromTheDataFolder() throws IOException {
        write("a.d/2.conf", "port 2");
        write("a.d/1.conf", "port 1\ntimeout 1");
        write("a.d/.hidden.conf", "nonsense");
        Config config = load("dir '" + folder + "'\ninclude *.d/*.conf\ninclude none/*.conf");
        assertThat(config.get(PORT)).isEqualTo(2);
        assertThat(config.get(TIMEOUT)).isEqualTo(1);
    }

    @Test
    void refusesAnIncludeLoopButNotARepeat() throws IOException {
        Path other = write("other.conf", "port 5");
        assertThat(load(("include '" + other + "'\n").repeat(2)).get(PORT)).isEqualTo(5);

        write("other.conf", "\ninclude '" + folder.resolve("redis.conf") + "'");
        assertThatThrownBy(() -> load("include '" + other + "'"))
                .hasMessageStartingWith(other + ", line 2: include: ")
                .hasMessageEndingWith("includes itself");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            loadmodule json.so      | loadmodule: Lapse cannot load modules
            socket-mark-id 1        | socket-mark-id: Lapse cannot mark its sockets for a firewall
            port 1 # comment        | port: wrong number of arguments
            dir /no/such/folder     | dir: No such file or directory
            include /no/such.conf   | include: can't open config file '/no/such.conf': No such file or directory
            requirepas hunter2      | requirepas: Bad directive or wrong number of arguments
            requirepass hunter 2    | requirepass: wrong number of arguments
            requirepass "hunter2    | Unbalanced quotes in configuration line
            requirepass=hunter 2    | requirepass...: Bad directive or wrong number of arguments
            hunter2                 | Bad directive or wrong number of arguments
            """)
    void anErrorNamesTheLineAndNoPassword(String line, String message) {
        assertThatThrownBy(() -> load("# first\n" + line))
                .hasMessage(folder.resolve("redis.conf") + ", line 2: " + message);
    }

    @Test
    void listsDirectivesThatAskForSomethingAndHaveNoEffect() throws IOException {
        Config config =
                load("daemonize yes\ncluster-enabled no\nhash-max-ziplist-entries 7\nactiverehashing yes\nport 1");
        assertThat(config.inertDirectivesInUse()).containsExactly("hash-max-listpack-entries", "daemonize");
    }
}
