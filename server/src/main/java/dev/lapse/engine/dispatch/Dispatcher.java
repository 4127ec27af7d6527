package dev.lapse.engine.dispatch;

import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Requests;
import dev.lapse.engine.client.Session;
import dev.lapse.engine.client.Transaction;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of a request: it is refused, held, queued in a transaction or handed to the {@link CommandRunner}. */
public final class Dispatcher implements Requests.Handler {
    private final CommandTable commands;
    private final Admission admission;
    private final CommandRunner runner;
    private final Blocking blocking;
    private final Watches watches;

    public Dispatcher(
            CommandTable commands, Admission admission, CommandRunner runner, Blocking blocking, Watches watches) {
        this.commands = commands;
        this.admission = admission;
        this.runner = runner;
        this.blocking = blocking;
        this.watches = watches;
    }

    public void routeWith(Router router) {
        admission.router = router;
    }

    /** Null outside cluster mode. */
    public @Nullable Router router() {
        return admission.router;
    }

    public void screenWith(Screen screen) {
        admission.screenWith(screen);
    }

    @Override
    public long readTime() {
        return runner.readTime();
    }

    /**
     * Runs a command from the primary or the log, which nothing may refuse and no one answers. Call {@link #readTime()}
     * before each batch. Returns the error if it failed, or if it was an {@code EXEC} in which any command did.
     */
    public @Nullable String replay(Client client, Request received) {
        Request request = NewerEffect.unwrap(received);
        client.session().firstError = null;
        Command command = commands.findForReplay(request);
        if (command == null) {
            runner.reject(client, null, commands.unknown(request));
        } else if (!command.accepts(request.count())) {
            runner.reject(client, command, ErrorReply.wrongArity(command.fullName()));
        } else {
            client.session().lastCommand = command;
            queueOrRun(client, command, command.flagsFor(request), request);
        }
        client.reply().buffer().clear(Short.MAX_VALUE);
        return client.session().firstError;
    }

    @Override
    public boolean dispatch(Client client, @Nullable Command command, Request request) {
        runner.refreshTime();
        int mark = client.outbox().mark();
        boolean wasReplica = client.kind() == Client.Kind.REPLICA;
        client.session().lastCommand = command;
        if (command == null) {
            runner.reject(client, null, commands.unknown(request));
        } else if (!admitAndRun(client, command, request)) {
            return false;
        }
        Session session = client.session();
        if (session.isMuted() || wasReplica) {
            session.repliesToSkip = Math.max(0, session.repliesToSkip - 1);
            client.outbox().takeBack(mark);
        }

        return true;
    }

    private boolean admitAndRun(Client client, Command command, Request request) {
        Transaction transaction = client.transaction();
        boolean isExec = transaction != null && command.name().equals("exec");
        int flags = command.accepts(request.count()) ? command.flagsFor(request) : command.flags();
        if (transaction != null && isExec) {
            flags = transaction.flagsOfExec(flags);
        }
        try {
            if (!admission.admit(client, command, flags, request)) {
                return false;
            }
        } catch (ErrorReply refusal) {
            runner.reject(client, command, isExec ? abortTransaction(client, refusal) : refusal);
            return true;
        }

        queueOrRun(client, command, flags, request);
        return true;
    }

    private ErrorReply abortTransaction(Client client, ErrorReply cause) {
        client.setTransaction(null);
        watches.clear(client);
        if (Redirection.isRedirect(cause)) {
            return cause;
        }
        return new ErrorReply(
                "EXECABORT Transaction discarded because of: " + cause.text().replaceFirst("^ERR ", ""));
    }

    private void queueOrRun(Client client, Command command, int flags, Request request) {
        Transaction transaction = client.transaction();
        if (transaction != null && !Flag.NOT_QUEUED.isIn(flags)) {
            transaction.add(command, flags, request);
            client.reply().status("QUEUED");
            return;
        }
        runner.runAsUnit(client, command, request, null);
        if (runner.currentClient() == null) {
            blocking.serveReady();
        }
    }
}
