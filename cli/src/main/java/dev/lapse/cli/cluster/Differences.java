package dev.lapse.cli.cluster;

import dev.lapse.cli.quorum.Profile;
import dev.lapse.cli.quorum.Reading;
import dev.lapse.cli.quorum.Warnings;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a client would notice when its keys move from one shard to another. */
final class Differences {
    /** Settings that are rightly each shard's own. */
    private static final Set<String> OWN =
            Set.of("quorum-name", "databases", "maxmemory", "maxmemory-process", "maxclients");

    private Differences() {}

    static List<String> among(List<Standing> shards) {
        List<Profile> profiles = shards.stream().map(Differences::profileOf).toList();
        return Stream.of(Warnings.ofSettings(profiles), Warnings.ofUsers(profiles), ofLibraries(shards))
                .flatMap(List::stream)
                .toList();
    }

    private static Profile profileOf(Standing shard) {
        Profile whole = Profile.of(shard.primary());
        Map<String, String> settings = new HashMap<>(whole.settings());
        settings.keySet().removeAll(OWN);
        return new Profile(whole.name(), settings, whole.users(), whole.gaps());
    }

    private static List<String> ofLibraries(List<Standing> shards) {
        Map<String, Map<String, String>> codeByShard = new LinkedHashMap<>();
        for (Standing shard : shards) {
            try (Wire wire = Wire.open(shard.primary().address(), Reading.PATIENCE_MILLIS)) {
                codeByShard.put(
                        shard.name(),
                        wire.list("FUNCTION", "LIST", "WITHCODE").stream()
                                .map(Wire::fields)
                                .collect(Collectors.toMap(
                                        library -> library.getOrDefault("library_name", ""),
                                        library -> library.getOrDefault("library_code", ""))));
            } catch (WireException e) {
                return List.of("Function libraries are not compared: " + e.getMessage());
            }
        }
        List<String> warnings = new ArrayList<>();
        codeByShard.values().stream()
                .flatMap(libraries -> libraries.keySet().stream())
                .distinct()
                .sorted()
                .forEach(library -> {
                    Map<String, String> holders = new LinkedHashMap<>();
                    codeByShard.forEach((shard, code) ->
                            holders.merge(code.getOrDefault(library, ""), shard, (some, more) -> some + ", " + more));
                    if (holders.containsKey("")) {
                        warnings.add("The function library " + library + " is missing on " + holders.get("") + ".");
                    } else if (holders.size() > 1) {
                        warnings.add("The function library " + library + " has different code on "
                                + String.join(" than on ", holders.values()) + ".");
                    }
                });
        return warnings;
    }
}
