package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a server says of itself on its peer port.
 *
 * @param configured the founders in its settings
 * @param settledIndex the index of the last change of members that it knows to be committed, or -1
 * @param settled the members after that change
 */
record Greeting(Identity identity, List<MemberAddress> configured, long settledIndex, List<MemberId> settled) {
    static Greeting parse(List<String> lines) {
        return new Greeting(
                Identity.parse(lines.subList(3, lines.size())),
                Words.split(lines.get(0), MemberAddress::parse),
                Long.parseLong(lines.get(1)),
                Words.split(lines.get(2), MemberId::parse));
    }

    List<String> lines() {
        return Stream.concat(
                        Stream.of(Words.join(configured), Long.toString(settledIndex), Words.join(settled)),
                        identity.lines().stream())
                .toList();
    }
}
