package dev.lapse.acl;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All that rules say about a user. Rules are applied to a copy, so a bad one leaves the user as it was. */
final class Rights {
    final Passwords passwords = new Passwords();

    /** The first holds the rules that stand outside parentheses. */
    private final List<Selector> selectors = new ArrayList<>();

    private final Config config;
    private final CommandTable commands;
    private boolean enabled;

    /** Only remembered: Lapse checks every payload. */
    private boolean skipsSanitizing;

    /** Switched off, with no password and no commands. */
    Rights(Config config, CommandTable commands) {
        this.config = config;
        this.commands = commands;
        reset();
    }

    Rights with(List<Bytes> words) {
        Rights changed = new Rights(config, commands);
        changed.enabled = enabled;
        changed.skipsSanitizing = skipsSanitizing;
        changed.passwords.copyFrom(passwords);
        changed.selectors.clear();
        selectors.forEach(selector -> changed.selectors.add(selector.copy()));
        String previous = "";
        for (String rule : Rules.joinSelectors(words)) {
            try {
                changed.apply(rule);
            } catch (ConfigException e) {
                throw new ConfigException(
                        "Error in ACL SETUSER modifier '" + Rules.redact(rule, previous) + "': " + e.getMessage());
            }
            previous = rule;
        }
        return changed;
    }

    private void apply(String rule) {
        switch (Rules.lowerCase(rule)) {
            case "" -> {}
            case "on" -> enabled = true;
            case "off" -> enabled = false;
            case "nopass" -> passwords.reset(true);
            case "resetpass" -> passwords.reset(false);
            case "sanitize-payload" -> skipsSanitizing = false;
            case "skip-sanitize-payload" -> skipsSanitizing = true;
            case "clearselectors" -> extraSelectors().clear();
            case "reset" -> reset();
            default -> {
                if ("><#!".indexOf(rule.charAt(0)) >= 0) {
                    passwords.apply(rule);
                } else if (Rules.isSelector(rule)) {
                    selectors.add(parseSelector(rule.substring(1, rule.length() - 1)));
                } else {
                    selectors.get(0).apply(rule, config, commands);
                }
            }
        }
    }

    private void reset() {
        enabled = false;
        skipsSanitizing = false;
        passwords.reset(false);
        selectors.clear();
        selectors.add(newSelector());
    }

    private Selector newSelector() {
        return new Selector(config.get(AccessSettings.ACL_PUBSUB_DEFAULT).equals("allchannels"));
    }

    private Selector parseSelector(String text) {
        List<Bytes> words = Words.split(Rules.bytes(text));
        if (words == null) {
            throw Rules.syntaxError();
        }
        Selector selector = newSelector();
        for (Bytes word : words) {
            String rule = Rules.text(word);
            // These would be read as something else once the selector had been saved.
            if (rule.endsWith(")") || rule.contains("\"") || rule.contains("'")) {
                throw Rules.syntaxError();
            }
            selector.apply(rule, config, commands);
        }
        return selector;
    }

    boolean isEnabled() {
        return enabled;
    }

    /** Whether anyone at all can be this user. */
    boolean isOpen() {
        return enabled && passwords.acceptsAny();
    }

    boolean anySelector(Predicate<Selector> test) {
        return selectors.stream().anyMatch(test);
    }

    @Nullable
    Denial check(int database, Command command, Request request) {
        Denial furthest = null;
        for (int i = 0; i < selectors.size(); i++) {
            Denial denial = selectors.get(i).check(database, command, request);
            if (denial == null) {
                return null;
            }
            furthest = furthest == null ? denial : furthest.furthest(denial);
        }
        return furthest;
    }

    /** Rules that rebuild these rights from nothing. */
    List<String> describe() {
        List<String> rules = flags();
        passwords.hashes().forEach(hash -> rules.add("#" + hash));
        rules.addAll(selectors.get(0).describe());
        extraSelectors().forEach(selector -> rules.add("(" + String.join(" ", selector.describe()) + ")"));
        return rules;
    }

    void report(Reply reply) {
        reply.map(3 + selectors.get(0).fields()).bulk("flags").set(flags().size());
        flags().forEach(reply::bulk);
        reply.bulk("passwords").array(passwords.hashes().size());
        passwords.hashes().forEach(reply::bulk);
        selectors.get(0).report(reply);
        reply.bulk("selectors").array(extraSelectors().size());
        extraSelectors().forEach(selector -> selector.report(reply.map(selector.fields())));
    }

    private List<Selector> extraSelectors() {
        return selectors.subList(1, selectors.size());
    }

    private List<String> flags() {
        List<String> flags = new ArrayList<>(List.of(enabled ? "on" : "off"));
        if (passwords.acceptsAny()) {
            flags.add("nopass");
        }
        flags.add(skipsSanitizing ? "skip-sanitize-payload" : "sanitize-payload");
        return flags;
    }
}
