package dev.lapse.acl;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.config.ConfigException;
import dev.lapse.engine.table.Command;
import dev.lapse.resp.Request;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Which channels a selector may publish and subscribe to. */
final class ChannelPatterns {
    private static final Bytes ANY = Bytes.of("*");

    private final Set<Bytes> patterns = new LinkedHashSet<>();

    void copyFrom(ChannelPatterns other) {
        patterns.addAll(other.patterns);
    }

    void reset(boolean allowAll) {
        patterns.clear();
        if (allowAll) {
            patterns.add(ANY);
        }
    }

    void add(String pattern) {
        if (allowsEverything()) {
            throw new ConfigException(
                    "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does not have any effect. Try 'resetchannels' to start with an empty list of channels");
        }
        patterns.add(Rules.bytes(pattern));
    }

    boolean allowsEverything() {
        return patterns.contains(ANY);
    }

    boolean allowsChannel(Bytes channel) {
        return patterns.stream().anyMatch(pattern -> Glob.matches(pattern, channel));
    }

    /** A pattern could match channels beyond any that it is itself matched by, so it has to be granted as written. */
    boolean allowsPattern(Bytes pattern) {
        return allowsEverything() || patterns.contains(pattern);
    }

    /** The first word that names a channel which is not allowed, or zero. */
    int firstRefused(Command command, Request request) {
        return switch (command.fullName()) {
            case "publish", "spublish" -> firstRefused(request, 1, this::allowsChannel);
            case "subscribe", "ssubscribe" -> firstRefused(request, request.count(), this::allowsChannel);
            case "psubscribe" -> firstRefused(request, request.count(), this::allowsPattern);
            default -> 0;
        };
    }

    private static int firstRefused(Request request, int last, Predicate<Bytes> allowed) {
        for (int index = 1; index <= last && index < request.count(); index++) {
            if (!allowed.test(request.word(index))) {
                return index;
            }
        }
        return 0;
    }

    List<String> describe() {
        return patterns.stream().map(pattern -> "&" + Rules.text(pattern)).toList();
    }
}
