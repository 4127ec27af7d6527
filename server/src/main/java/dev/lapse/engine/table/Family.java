package dev.lapse.engine.table;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Declares the commands of one group, or the subcommands of one command.
 *
 * <p>A <em>usage</em> is the name in lower case and then the arguments, as in {@code "getrange key start end"}. Square
 * brackets mean optional, and each other word is required, so a choice of words is {@code A|B}. A <em>summary</em> is one sentence.
 */
public final class Family {
    private final NameIndex names;
    private final Group group;
    private final @Nullable Command parent;

    Family(NameIndex names, Group group, @Nullable Command parent) {
        this.names = names;
        this.group = group;
        this.parent = parent;
    }

    /** A command with no flags yet. */
    public Command add(String usage, String summary, Consumer<Call> handler) {
        Command command = new Command(parent, group, usage, summary, handler);
        names.add(command);
        return command;
    }

    public Command reads(String usage, String summary, Consumer<Call> handler) {
        return add(usage, summary, handler).with(Flag.READONLY);
    }

    /** A write that may need more memory. */
    public Command writes(String usage, String summary, Consumer<Call> handler) {
        return add(usage, summary, handler).with(Flag.WRITE, Flag.DENYOOM);
    }

    /** A write that needs no more memory, and so is allowed when there is none. */
    public Command removes(String usage, String summary, Consumer<Call> handler) {
        return add(usage, summary, handler).with(Flag.WRITE);
    }

    /** A command for operators, which no script may call. */
    public Command administers(String usage, String summary, Consumer<Call> handler) {
        return add(usage, summary, handler).with(Flag.ADMIN, Flag.NOSCRIPT);
    }

    /** Declares a command that is only a name for its subcommands, and returns their family. */
    public Family container(String name, String summary) {
        return subcommandsOf(add(name, summary, call -> {
                    throw ErrorReply.wrongArity(name);
                })
                .arity(-2));
    }

    /** The family of a command's subcommands. They get a {@code HELP} that is made from their declarations. */
    public Family subcommandsOf(Command command) {
        Family family = new Family(command.subcommands, command.group(), command);
        if (command.subcommands.isEmpty()) {
            family.add("help", "Lists the subcommands.", call -> help(command, call.reply()))
                    .anyTime();
        }
        return family;
    }

    private static void help(Command command, Reply reply) {
        reply.array(1 + 2L * command.subcommands().size());
        reply.status(upperCase(command) + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
        for (Command subcommand : command.subcommands()) {
            reply.status((upperCase(subcommand) + " " + subcommand.syntax()).strip());
            reply.status("    " + subcommand.summary());
        }
    }

    private static String upperCase(Command command) {
        return command.name().toUpperCase(Locale.ROOT);
    }
}
