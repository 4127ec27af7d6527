package dev.lapse.engine.table;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.Directive;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every command. Dispatch, ACLs, {@code COMMAND} and the reference page all derive from it. */
public final class CommandTable {
    private static final int MAX_ECHOED_BYTES = 128;

    private final NameIndex names = new NameIndex();

    /** The names that clients use, which {@code rename-command} may have changed. */
    private NameIndex offered = names;

    public Family family(Group group) {
        return new Family(names, group, null);
    }

    /** The family of a command's subcommands, for adding to a command that was declared elsewhere. */
    public Family subcommandsOf(String name) {
        Command command = Objects.requireNonNull(names.find(Bytes.of(name)), name);
        return family(command.group()).subcommandsOf(command);
    }

    public Collection<Command> all() {
        return names.all();
    }

    public Stream<Command> withSubcommands() {
        return all().stream().flatMap(command -> Stream.concat(Stream.of(command), command.subcommands().stream()));
    }

    /** By a name such as {@code get} or {@code client|list}. */
    public @Nullable Command named(String fullName) {
        int bar = fullName.indexOf('|');
        Command command = names.find(Bytes.of(bar < 0 ? fullName : fullName.substring(0, bar)));
        return command == null || bar < 0 ? command : command.subcommands.find(Bytes.of(fullName.substring(bar + 1)));
    }

    /** Whether Redis may know this lower-case name though Lapse does not. Files written for Redis mention such names. */
    public boolean isLeftOut(String fullName) {
        return named(fullName) == null && LeftOut.includes(fullName);
    }

    /** The command or subcommand that a request names. Its arity is not checked. */
    public @Nullable Command find(Request request) {
        return subcommandOf(offered.find(request.word(0)), request);
    }

    /** The log and a Lapse primary use a command's own name, and a stock primary the name that its client used. */
    @Nullable
    public Command findForReplay(Request request) {
        Command command = names.find(request.word(0));
        return command == null ? find(request) : subcommandOf(command, request);
    }

    /** Applies {@code rename-command} lines, once the table is complete. */
    public void rename(List<Directive> lines) {
        if (lines.isEmpty()) {
            return;
        }
        Map<String, Command> byName = new HashMap<>();
        all().forEach(command -> byName.put(command.name(), command));
        for (Directive line : lines) {
            String old = line.arguments().get(0).toString().toLowerCase(Locale.ROOT);
            Command command = byName.remove(old);
            String name = line.arguments().get(1).toString().toLowerCase(Locale.ROOT);
            if (command == null && isLeftOut(old)) {
                continue;
            }
            if (command == null) {
                throw line.refuse("No such command in rename-command");
            }
            if (!name.matches("[ -~]*") || name.length() > NameIndex.MAX_NAME_BYTES) {
                throw line.refuse("a name has at most " + NameIndex.MAX_NAME_BYTES + " printable ASCII characters");
            }
            if (!name.isEmpty() && byName.put(name, command) != null) {
                throw line.refuse("Target command name already exists");
            }
        }
        offered = NameIndex.of(byName);
    }

    /** Gives a request its command's own name, so that a new name reaches no log, replica or monitor. */
    public void restoreName(Command command, Request request) {
        if (!offered.equals(names)) {
            String name = Objects.requireNonNullElse(command.parent(), command).name();
            if (!name.equalsIgnoreCase(request.word(0).toString())) {
                request.replace(0, Bytes.of(name));
            }
        }
    }

    private static @Nullable Command subcommandOf(@Nullable Command command, Request request) {
        return command == null || command.subcommands.isEmpty() || request.count() < 2
                ? command
                : command.subcommands.find(request.word(1));
    }

    /** The error for a request that {@link #find} has no command for. */
    public ErrorReply unknown(Request request) {
        Command container = offered.find(request.word(0));
        if (container != null) {
            return new ErrorReply("ERR unknown subcommand '" + request.word(1).limit(MAX_ECHOED_BYTES) + "'. Try "
                    + container.name().toUpperCase(Locale.ROOT) + " HELP.");
        }
        StringBuilder arguments = new StringBuilder();
        for (int i = 1; i < request.count() && arguments.length() < MAX_ECHOED_BYTES; i++) {
            Bytes shown = request.word(i).limit(MAX_ECHOED_BYTES - arguments.length());
            arguments.append('\'').append(shown).append("' ");
        }
        return new ErrorReply("ERR unknown command '" + request.word(0).limit(MAX_ECHOED_BYTES)
                + "', with args beginning with: " + arguments);
    }

    /** An error that may be from {@link #unknown}, for readers who must not see the data that it echoes. */
    public static String withoutArguments(String error) {
        return error.replaceFirst("(?s), with args beginning with.*", "");
    }
}
