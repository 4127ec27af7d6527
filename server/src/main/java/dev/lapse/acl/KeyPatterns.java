package dev.lapse.acl;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.config.ConfigException;
import dev.lapse.engine.table.KeyUse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which keys a selector may read and write. */
final class KeyPatterns {
    private static final int READ = 1;
    private static final int WRITE = 2;
    private static final int BOTH = READ | WRITE;
    private static final Bytes ANY = Bytes.of("*");

    private final Map<Bytes, Integer> grants = new LinkedHashMap<>();

    void copyFrom(KeyPatterns other) {
        grants.putAll(other.grants);
    }

    void reset(boolean allowAll) {
        grants.clear();
        if (allowAll) {
            grants.put(ANY, BOTH);
        }
    }

    /** Adds a rule such as {@code ~job:*} or {@code %R~job:*}. */
    void add(String rule) {
        if (allowsEverything()) {
            throw new ConfigException(
                    "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not have any effect. Try 'resetkeys' to start with an empty list of patterns");
        }
        int patternStart = rule.indexOf('~') + 1;
        int grant = switch (Rules.lowerCase(rule.substring(0, patternStart))) {
            case "~", "%rw~", "%wr~" -> BOTH;
            case "%r~" -> READ;
            case "%w~" -> WRITE;
            default -> throw Rules.syntaxError();
        };
        grants.merge(Rules.bytes(rule.substring(patternStart)), grant, (one, other) -> one | other);
        if (allowsEverything()) {
            reset(true);
        }
    }

    boolean allowsEverything() {
        return grants.getOrDefault(ANY, 0) == BOTH;
    }

    boolean allowsReadingEverything() {
        return (grants.getOrDefault(ANY, 0) & READ) != 0;
    }

    /** One pattern has to grant all that the use needs. A use that needs neither right takes either. */
    boolean allows(Bytes key, KeyUse use) {
        int needed = (use.needsRead() ? READ : 0) | (use.needsWrite() ? WRITE : 0);
        for (Map.Entry<Bytes, Integer> grant : grants.entrySet()) {
            if ((grant.getValue() & needed) == needed && Glob.matches(grant.getKey(), key)) {
                return true;
            }
        }
        return false;
    }

    List<String> describe() {
        List<String> rules = new ArrayList<>();
        grants.forEach((pattern, grant) ->
                rules.add((grant == BOTH ? "~" : grant == READ ? "%R~" : "%W~") + Rules.text(pattern)));
        return rules;
    }
}
