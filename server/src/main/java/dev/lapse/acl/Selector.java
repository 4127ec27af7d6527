package dev.lapse.acl;

import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commands, keys, channels and databases that are allowed together. A request has to fit one selector entirely. */
final class Selector {
    final CommandRules commands = new CommandRules();
    final KeyPatterns keys = new KeyPatterns();
    final ChannelPatterns channels = new ChannelPatterns();
    private Databases databases = Databases.ALL;

    Selector(boolean allChannels) {
        channels.reset(allChannels);
    }

    Selector copy() {
        Selector copy = new Selector(false);
        copy.commands.copyFrom(commands);
        copy.keys.copyFrom(keys);
        copy.channels.copyFrom(channels);
        copy.databases = databases;
        return copy;
    }

    void apply(String rule, Config config, CommandTable table) {
        if (!Rules.isOneWord(rule)) {
            throw Rules.syntaxError();
        }
        String keyword = Rules.lowerCase(rule);
        switch (keyword) {
            case "allkeys", "~*" -> keys.reset(true);
            case "resetkeys" -> keys.reset(false);
            case "allchannels", "&*" -> channels.reset(true);
            case "resetchannels" -> channels.reset(false);
            case "alldbs" -> databases = Databases.ALL;
            case "resetdbs" -> databases = Databases.none(config.get(ServerSettings.DATABASES));
            case "allcommands", "+@all" -> commands.reset(true);
            case "nocommands", "-@all" -> commands.reset(false);
            default -> {
                switch (rule.charAt(0)) {
                    case '~', '%' -> keys.add(rule);
                    case '&' -> channels.add(rule.substring(1));
                    case '+', '-' -> commands.add(keyword, table);
                    default -> {
                        if (!keyword.startsWith(Databases.PREFIX)) {
                            throw Rules.syntaxError();
                        }
                        databases = Databases.parse(keyword, config.get(ServerSettings.DATABASES));
                    }
                }
            }
        }
    }

    boolean allowsEverything() {
        return commands.allowsEverything()
                && keys.allowsEverything()
                && channels.allowsEverything()
                && databases.allowsEverything();
    }

    @Nullable
    Denial check(int database, Command command, Request request) {
        Denial ofDatabase = databases.check(database, command, request);
        if (ofDatabase != null) {
            return ofDatabase;
        }
        if (!commands.allows(command, request)) {
            return Denial.OF_COMMAND;
        }
        // What the sharded forms declare as keys are channels.
        boolean namesChannels = command.group() == Group.PUBSUB;
        int word = namesChannels ? channels.firstRefused(command, request) : firstRefusedKey(command, request);
        return word == 0 ? null : new Denial(namesChannels ? Denial.Reason.CHANNEL : Denial.Reason.KEY, word);
    }

    private int firstRefusedKey(Command command, Request request) {
        if (keys.allowsEverything()) {
            return 0;
        }
        int[] refused = {0};
        command.findKeys(request, (index, use) -> {
            if (refused[0] == 0 && !keys.allows(request.word(index), use)) {
                refused[0] = index;
            }
        });
        return refused[0];
    }

    /** Rules that rebuild it, whatever {@code acl-pubsub-default} is then. */
    List<String> describe() {
        List<String> rules = new ArrayList<>(keys.describe());
        if (!channels.allowsEverything()) {
            rules.add("resetchannels");
        }
        rules.addAll(channels.describe());
        rules.addAll(databases.describe());
        rules.addAll(commands.describe());
        return rules;
    }

    /** The fields that {@link #report} writes. */
    int fields() {
        return 3 + databases.describe().size();
    }

    void report(Reply reply) {
        reply.bulk("commands").bulk(Rules.bytes(String.join(" ", commands.describe())));
        reply.bulk("keys").bulk(Rules.bytes(String.join(" ", keys.describe())));
        reply.bulk("channels").bulk(Rules.bytes(String.join(" ", channels.describe())));
        databases
                .describe()
                .forEach(rule -> reply.bulk("databases").bulk(rule.startsWith(Databases.PREFIX) ? rule : ""));
    }
}
