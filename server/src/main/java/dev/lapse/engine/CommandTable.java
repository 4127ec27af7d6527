package dev.lapse.engine;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.util.Collection;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every command. Dispatch, ACLs, {@code COMMAND} and the reference page all derive from it. */
public final class CommandTable {
    private static final int MAX_ECHOED_BYTES = 128;

    private final NameIndex names = new NameIndex();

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

    /** The command or subcommand that a request names. Its arity is not checked. */
    public @Nullable Command find(Request request) {
        Command command = names.find(request.word(0));
        return command == null || command.subcommands.isEmpty() || request.count() < 2
                ? command
                : command.subcommands.find(request.word(1));
    }

    /** The error for a request that {@link #find} has no command for. */
    public ErrorReply unknown(Request request) {
        Command container = names.find(request.word(0));
        if (container != null) {
            return new ErrorReply("ERR unknown subcommand '" + echo(request.word(1), MAX_ECHOED_BYTES) + "'. Try "
                    + container.name().toUpperCase(Locale.ROOT) + " HELP.");
        }
        StringBuilder arguments = new StringBuilder();
        for (int i = 1; i < request.count() && arguments.length() < MAX_ECHOED_BYTES; i++) {
            String shown = echo(request.word(i), MAX_ECHOED_BYTES - arguments.length());
            arguments.append('\'').append(shown).append("' ");
        }
        return new ErrorReply("ERR unknown command '" + echo(request.word(0), MAX_ECHOED_BYTES)
                + "', with args beginning with: " + arguments);
    }

    private static String echo(Bytes word, int limit) {
        return word.slice(0, Math.min(word.length(), limit)).toString();
    }
}
