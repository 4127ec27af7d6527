package dev.lapse.command.insight;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;

/** {@code COMMAND}: the command table, for clients. */
public final class CommandCommands {
    private CommandCommands() {}

    public static void declare(CommandTable table) {
        Family server = table.family(Group.SERVER);
        Command command = server.add("command", "Describes the commands.", CommandCommands::info)
                .arity(-1);
        Family family = server.subcommandsOf(command);
        family.add(
                "count",
                "Counts the commands.",
                call -> call.reply().integer(table.all().size()));
        family.add(
                "list [FILTERBY MODULE name | ACLCAT category | PATTERN pattern]",
                "Names the commands.",
                CommandCommands::list);
        family.add("info [command ...]", "Returns commands' arity, flags and key positions.", CommandCommands::info);
        family.add("docs [command ...]", "Returns commands' summaries and arguments.", CommandCommands::docs);
        family.add("getkeys command [arg ...]", "Picks the keys out of a request.", call -> keys(call, false));
        family.add(
                "getkeysandflags command [arg ...]",
                "Picks the keys out of a request, with their uses.",
                call -> keys(call, true));
        command.anyTime().in(Category.CONNECTION);
        command.subcommands().forEach(subcommand -> subcommand.anyTime().in(Category.CONNECTION));
    }

    private static void info(Call call) {
        CommandTable table = call.engine().commands();
        if (call.count() <= 2) {
            call.reply().array(table.all().size());
            table.all().forEach(command -> CommandDescription.writeInfo(call.reply(), command));
            return;
        }
        call.reply().array(call.count() - 2);
        for (Bytes name : call.args(2)) {
            Command command = table.named(name.toString());
            if (command == null) {
                call.reply().nil();
            } else {
                CommandDescription.writeInfo(call.reply(), command);
            }
        }
    }

    private static void docs(Call call) {
        CommandTable table = call.engine().commands();
        Collection<Command> commands = call.count() == 2
                ? table.all()
                : call.args(2).stream()
                        .map(name -> table.named(name.toString()))
                        .filter(Objects::nonNull)
                        .toList();
        CommandDescription.writeDocs(call.reply(), commands);
    }

    private static void list(Call call) {
        call.reply()
                .bulks(call.engine()
                        .commands()
                        .withSubcommands()
                        .filter(filter(call))
                        .map(command -> Bytes.of(command.fullName()))
                        .toList());
    }

    private static Predicate<Command> filter(Call call) {
        if (call.count() == 2) {
            return command -> true;
        }
        if (call.count() == 5 && call.arg(2).is("FILTERBY")) {
            if (call.arg(3).is("MODULE")) {
                return command -> false;
            }
            if (call.arg(3).is("ACLCAT")) {
                return command -> command.categories().stream()
                        .anyMatch(category -> call.arg(4).is(category.name()));
            }
            if (call.arg(3).is("PATTERN")) {
                Bytes pattern = Bytes.of(call.arg(4).toString().toLowerCase(Locale.ROOT));
                return command -> Glob.matches(pattern, Bytes.of(command.fullName()));
            }
        }
        throw ErrorReply.syntax();
    }

    private static boolean hasBadKeyCount(Command command, Request request) {
        return command.keySpecs().stream()
                .anyMatch(spec -> spec instanceof KeySpec.Counted counted && counted.countIn(request) == 0);
    }

    private static void keys(Call call, boolean withUses) {
        Request request = Request.of(call.args(2));
        Command command = call.engine().commands().find(request);
        if (command == null) {
            throw new ErrorReply("ERR Invalid command specified");
        }
        if (command.keySpecs().stream().allMatch(KeySpec.Channels.class::isInstance)) {
            throw new ErrorReply("ERR The command has no key arguments");
        }
        if (!command.accepts(request.count())) {
            throw new ErrorReply("ERR Invalid number of arguments specified for command");
        }
        Reply reply = call.reply();
        List<Runnable> keys = new ArrayList<>();
        command.findKeys(
                request,
                (index, use) -> keys.add(() -> {
                    if (withUses) {
                        CommandDescription.writeStatuses(reply.array(2).bulk(request.word(index)), use.flags());
                    } else {
                        reply.bulk(request.word(index));
                    }
                }));
        if ((keys.isEmpty() || hasBadKeyCount(command, request)) && command.group() != Group.SCRIPTING) {
            throw new ErrorReply("ERR Invalid arguments specified for command");
        }
        reply.array(keys.size());
        keys.forEach(Runnable::run);
    }
}
