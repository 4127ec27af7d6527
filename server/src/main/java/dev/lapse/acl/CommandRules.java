package dev.lapse.acl;

import dev.lapse.config.ConfigException;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Flag;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which commands a selector allows: all or none, then exceptions, of which the last that applies decides.
 *
 * <p>The rules are all that is stored, so what is shown and saved cannot differ from what is enforced. A command that
 * they allow outright is remembered, which makes the usual check one lookup.
 */
final class CommandRules {
    private record Rule(
            boolean allows,
            String name,
            Predicate<Command> covers,
            @Nullable String firstArgument) {}

    private final List<Rule> rules = new ArrayList<>();
    private final Set<Command> knownAllowed = new HashSet<>();
    private boolean allowsTheRest;

    void copyFrom(CommandRules other) {
        reset(other.allowsTheRest);
        rules.addAll(other.rules);
    }

    void reset(boolean allowAll) {
        allowsTheRest = allowAll;
        rules.clear();
        knownAllowed.clear();
    }

    /** Adds a rule, in lower case, that starts with a plus or a minus. */
    void add(String text, CommandTable table) {
        Rule rule = parse(text.startsWith("+"), text.substring(1), table);
        rules.removeIf(old -> old.name.equals(rule.name) || old.name.startsWith(rule.name + "|"));
        rules.add(rule);
        knownAllowed.clear();
    }

    private static Rule parse(boolean allows, String name, CommandTable table) {
        if (table.isLeftOut(name)) {
            return new Rule(allows, name, command -> false, null);
        }
        if (name.startsWith("@")) {
            Category category = Category.named(name.substring(1));
            if (category == null) {
                throw unknown();
            }
            return new Rule(allows, name, command -> command.categories().contains(category), null);
        }
        Command named = table.named(name);
        if (named != null) {
            return new Rule(allows, name, named::equals, null);
        }

        int bar = name.lastIndexOf('|');
        if (allows && bar >= 0 && table.isLeftOut(name.substring(0, bar))) {
            return new Rule(true, name, command -> false, null);
        }
        Command command = allows && bar >= 0 ? table.named(name.substring(0, bar)) : null;
        if (command == null) {
            throw unknown();
        }
        return firstArgumentRule(command, name, name.substring(bar + 1));
    }

    private static Rule firstArgumentRule(Command command, String name, String argument) {
        if (command.parent() != null) {
            throw new ConfigException("Allowing first-arg of a subcommand is not supported");
        }
        if (argument.isEmpty()) {
            throw Rules.syntaxError();
        }
        if (!command.subcommands().isEmpty()) {
            throw unknown();
        }
        return new Rule(true, name, command::equals, argument);
    }

    private static ConfigException unknown() {
        return new ConfigException("Unknown command or category name in ACL");
    }

    boolean allowsEverything() {
        return allowsTheRest && rules.stream().allMatch(Rule::allows);
    }

    boolean allows(Command command, Request request) {
        if (knownAllowed.contains(command)) {
            return true;
        }
        Command parent = command.parent();
        boolean allowed = allowsTheRest;
        for (int i = rules.size() - 1; i >= 0; i--) {
            Rule rule = rules.get(i);
            if (!rule.covers.test(command) && (parent == null || !rule.covers.test(parent))) {
                continue;
            }
            if (rule.firstArgument == null) {
                allowed = rule.allows;
                break;
            }
            if (startsWith(request, rule.firstArgument)) {
                return true;
            }
        }
        if (allowed || command.has(Flag.NO_AUTH)) {
            knownAllowed.add(command);
            return true;
        }
        return false;
    }

    private static boolean startsWith(Request request, String argument) {
        return request.count() > 1
                && request.word(1).length() == argument.length()
                && Rules.lowerCase(Rules.text(request.word(1))).equals(argument);
    }

    List<String> describe() {
        Stream<String> exceptions = rules.stream().map(rule -> (rule.allows ? "+" : "-") + rule.name);
        return Stream.concat(Stream.of(allowsTheRest ? "+@all" : "-@all"), exceptions)
                .toList();
    }
}
