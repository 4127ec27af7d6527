package dev.lapse.cli.quorum;

import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What of a member its clients would notice after a failover.
 *
 * @param settings those that matter, and the version. Without the right to {@code CONFIG GET} it is the version alone
 * @param users the rules of each, or none without the right to {@code ACL LIST}
 * @param gaps what could not be read
 */
public record Profile(String name, Map<String, String> settings, Map<String, String> users, List<String> gaps) {
    static final String VERSION = "The version";

    static final List<String> SETTINGS = List.of(
            "quorum-name",
            "databases",
            "maxmemory",
            "maxmemory-policy",
            "maxmemory-process",
            "counted-prefixes",
            "expiry-feed-prefixes",
            "expiry-feed-max-bytes",
            "notify-keyspace-events",
            "maxclients",
            "timeout",
            "proto-max-bulk-len",
            "client-output-buffer-limit",
            "busy-reply-threshold",
            "acl-pubsub-default",
            "tls-auth-clients");

    public static Profile of(Reading member) {
        Map<String, String> settings =
                new HashMap<>(Map.of(VERSION, member.info().text("lapse_version")));
        Map<String, String> users = new HashMap<>();
        List<String> gaps = new ArrayList<>();
        try (Wire wire = Wire.open(member.address(), Reading.PATIENCE_MILLIS)) {
            wire.attempt(Stream.concat(Stream.of("CONFIG", "GET"), SETTINGS.stream())
                            .toArray())
                    .ifPresentOrElse(
                            reply -> settings.putAll(Wire.fields(reply)),
                            () -> gaps.add("Settings are not compared without CONFIG GET."));
            wire.attempt("ACL", "LIST")
                    .ifPresentOrElse(
                            reply -> ((List<?>) reply)
                                    .stream().map(Wire::text).forEach(line -> users.put(line.split(" ", 3)[1], line)),
                            () -> gaps.add("Users are not compared without ACL LIST."));
        } catch (WireException e) {
            gaps.add("Not everything was compared: " + e.getMessage() + ".");
        }
        settings.replaceAll((name, value) -> name.endsWith("-prefixes") ? inOrder(value) : value);
        return new Profile(member.name(), settings, users, gaps);
    }

    /** 0 if it is not known. */
    int databases() {
        return Integer.parseInt(settings.getOrDefault("databases", "0"));
    }

    private static String inOrder(String words) {
        return Stream.of(words.split(" ", -1)).sorted().collect(Collectors.joining(" "));
    }
}
