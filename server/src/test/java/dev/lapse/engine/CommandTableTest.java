package dev.lapse.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.table.Command;
import dev.lapse.resp.Request;
import dev.lapse.testing.NodeTest;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class CommandTableTest extends NodeTest {
    private Command find(byte[] name) {
        return node.engine().commands().find(Request.of(List.of(Bytes.wrap(name))));
    }

    @Test
    void aNameMatchesInAnyLetterCaseAndInNoOtherSpelling() {
        for (Command command : node.engine().commands().all()) {
            String name = command.name();
            assertThat(find(Bytes.of(name.toUpperCase(Locale.ROOT)).toArray())).isSameAs(command);
            assertThat(find(Bytes.of(name + "\0").toArray())).isNull();
            assertThat(find(Bytes.of(name + " ").toArray())).isNull();
            for (int at = 0; at < name.length(); at++) {
                byte[] flipped = Bytes.of(name).toArray();
                flipped[at] ^= 'a' - 'A';
                assertThat(find(flipped)).isSameAs(Character.isLetter(name.charAt(at)) ? command : null);
            }
        }
        assertThat(find(new byte[0])).isNull();
    }
}
