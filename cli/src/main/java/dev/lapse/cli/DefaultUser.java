package dev.lapse.cli;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Digests;
import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigText;
import dev.lapse.config.Directive;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a configuration will make of the default user's password, before a port is open. */
final class DefaultUser {
    private DefaultUser() {}

    /** Whether the user will be let in with this password, and not without one. */
    static boolean needs(String password, Config config) {
        return config.get(AccessSettings.REQUIREPASS).equals(Bytes.of(password))
                && declaration(config).map(rules -> grants(rules, password)).orElse(true);
    }

    private static Optional<List<String>> declaration(Config config) {
        Stream<List<String>> directives = config.declarations(Directive.USER).stream()
                .map(user -> user.arguments().stream().map(Bytes::toString).toList());
        return Stream.concat(directives, aclFile(config))
                .filter(words -> words.indexOf("default") == 0)
                .findFirst();
    }

    private static Stream<List<String>> aclFile(Config config) {
        String name = config.get(AccessSettings.ACLFILE);
        if (name.isEmpty()) {
            return Stream.empty();
        }
        try {
            ConfigText file = ConfigText.read(config.resolve(name));
            return IntStream.rangeClosed(1, file.lines().size())
                    .mapToObj(file::content)
                    .filter(Objects::nonNull)
                    .map(line -> Stream.of(line.toString().split("[ \t]+", -1))
                            .skip(1)
                            .toList());
        } catch (IOException e) {
            // The server reads it next, and stops with the cause.
            return Stream.empty();
        }
    }

    private static boolean grants(List<String> rules, String password) {
        String hash = Digests.hex("SHA-256", Bytes.of(password));
        boolean granted = false;
        for (String rule : rules) {
            if (rule.equals(">" + password) || rule.equals("#" + hash)) {
                granted = true;
            } else if (rule.matches("(?i)nopass|resetpass|reset")
                    || rule.equals("<" + password)
                    || rule.equals("!" + hash)) {
                granted = false;
            }
        }
        return granted;
    }
}
