package dev.lapse.simulation.quorum;

import dev.lapse.simulation.Promise;
import dev.lapse.simulation.quorum.History.Moment;
import dev.lapse.simulation.quorum.Operation.Fate;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.regex.Pattern;

/** One connection that pipelines operations, and records what becomes of them. */
final class Caller {
    private static final int PATIENCE_MILLIS = 3000;
    private static final Pattern REFUSAL = Pattern.compile("(READONLY|MASTERDOWN|LOADING|EXECABORT|UNBLOCKED) .*");

    private record Expected(Operation<?> operation, boolean isLast) {}

    private final String name;
    private final TestNode member;
    private final History history;
    private final TestClient client;
    private final Queue<Expected> expected = new ArrayDeque<>();
    private int database;
    /** The wait begins anew with each answer, and after a pause of the member. */
    private long excusedMillis;

    private boolean misled;

    Caller(String name, TestNode member, History history) {
        this.name = name + "@" + member.port();
        this.member = member;
        this.history = history;
        client = member.connect();
    }

    TestNode member() {
        return member;
    }

    int pendingOperations() {
        return (int) expected.stream().filter(Expected::isLast).count();
    }

    boolean isClosed() {
        return client.wire().isClosed();
    }

    /** Whether its last operation was refused. */
    boolean isMisled() {
        return misled;
    }

    void close() {
        client.wire().close();
    }

    void send(Operation<?> operation) {
        operation.send(name, history.note(name + " sends " + operation.text));

        if (database != operation.subject.database) {
            database = operation.subject.database;
            client.sendWords("SELECT", database);
            expected.add(new Expected(operation, false));
        }
        int left = operation.commands.size();
        for (List<Object> words : operation.commands) {
            client.sendWords(words.toArray());
            expected.add(new Expected(operation, --left == 0));
        }
    }

    /** Takes what has arrived. */
    void listen() {
        for (Object reply : client.arrivedReplies()) {
            Promise.ANSWERS.require(!expected.isEmpty(), () -> name + " gets " + reply + " unasked");
            take(expected.remove(), reply);
        }
        if (isClosed() && !expected.isEmpty()) {
            Moment now = history.note(name + " is closed");
            expected.forEach(lost -> lost.operation.end(Fate.UNKNOWN, null, now));
            expected.clear();
        }
        if (member.isPaused()) {
            excusedMillis = history.millis();
        }
        Expected first = expected.peek();
        if (first != null) {
            long waitedMillis = history.millis() - Math.max(first.operation.sent.millis(), excusedMillis);
            Promise.ANSWERS.require(
                    waitedMillis <= PATIENCE_MILLIS + first.operation.blocksMillis,
                    () -> name + " still waits for " + first.operation.text + ", sent " + first.operation.sent);
        }
    }

    private void take(Expected awaited, Object reply) {
        Operation<?> operation = awaited.operation;
        boolean refused = reply instanceof Resp.Failure;
        Promise.ANSWERS.require(
                reply instanceof Resp.Failure failure
                        ? REFUSAL.matcher(failure.text()).matches()
                        : awaited.isLast || "OK".equals(reply) || "QUEUED".equals(reply),
                () -> name + " gets " + reply + " for " + operation.text);
        if (awaited.isLast) {
            misled = refused;
            excusedMillis = history.millis();
            Moment now = history.note(name + " gets " + reply + " for " + operation.text);
            operation.end(refused ? Fate.REFUSED : Fate.ANSWERED, reply, now);
        }
    }
}
