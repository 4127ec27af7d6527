package dev.lapse.command.server;

import static dev.lapse.engine.table.Flag.ALLOW_BUSY;
import static dev.lapse.engine.table.Flag.NOSCRIPT;
import static dev.lapse.engine.table.Flag.NOT_QUEUED;
import static dev.lapse.engine.table.Flag.SKIP_SLOWLOG;

import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Transaction;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.CommandRunner;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;

/** {@code MULTI}, {@code EXEC} and {@code WATCH}. The dispatcher does the queueing. */
public final class TransactionCommands {
    private TransactionCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.TRANSACTIONS);
        control(family.add("multi", "Starts to queue commands.", TransactionCommands::multi))
                .with(NOT_QUEUED);
        control(family.add("discard", "Drops the queued commands.", TransactionCommands::discard))
                .with(NOT_QUEUED);
        control(family.add(
                        "watch key [key ...]",
                        "Makes the next EXEC fail if these keys change.",
                        TransactionCommands::watch))
                .with(NOT_QUEUED)
                .keys(1, -1, KeyUse.INSPECT);
        control(family.add("unwatch", "Forgets the watched keys.", TransactionCommands::unwatch));
        family.add("exec", "Runs the queued commands as one.", TransactionCommands::exec)
                .anyTime()
                .with(NOSCRIPT, NOT_QUEUED, SKIP_SLOWLOG, Flag.COMPOUND);
    }

    private static Command control(Command command) {
        return command.fast().anyTime().with(NOSCRIPT, ALLOW_BUSY);
    }

    private static void multi(Call call) {
        if (call.client().transaction() != null) {
            throw new ErrorReply("ERR MULTI calls can not be nested");
        }
        call.client().setTransaction(new Transaction());
        call.reply().ok();
    }

    private static void discard(Call call) {
        end(call, "DISCARD");
        unwatch(call);
    }

    private static void watch(Call call) {
        if (call.client().transaction() != null) {
            throw new ErrorReply("ERR WATCH inside MULTI is not allowed");
        }
        call.args(1).forEach(key -> call.engine().watches().watch(call.client(), key));
        call.reply().ok();
    }

    private static void unwatch(Call call) {
        call.engine().watches().clear(call.client());
        call.reply().ok();
    }

    private static void exec(Call call) {
        Transaction transaction = end(call, "EXEC");
        boolean disturbed = call.engine().watches().isDisturbed(call.client());
        call.engine().watches().clear(call.client());
        if (transaction.isDoomed()) {
            throw new ErrorReply("EXECABORT Transaction discarded because of previous errors.");
        }
        if (disturbed) {
            call.reply().nilArray();
            return;
        }
        call.noEffect();
        call.reply().array(transaction.queued().size());
        for (Transaction.Queued queued : transaction.queued()) {
            run(call.engine().runner(), call.client(), queued);
            if (call.engine().lifecycle().isStopped()) {
                // A script was cut short, and nothing of the transaction is logged.
                throw new ErrorReply("EXECABORT Transaction discarded because the server is shutting down.");
            }
        }
    }

    private static void run(CommandRunner runner, Client client, Transaction.Queued queued) {
        try {
            client.principal().authorizeQueued(client, queued.command(), queued.request());
        } catch (ErrorReply refusal) {
            runner.reject(client, queued.command(), refusal);
            return;
        }
        runner.invoke(client, queued.command(), queued.request());
    }

    private static Transaction end(Call call, String verb) {
        Transaction transaction = call.client().transaction();
        if (transaction == null) {
            throw new ErrorReply("ERR " + verb + " without MULTI");
        }
        call.client().setTransaction(null);
        return transaction;
    }
}
