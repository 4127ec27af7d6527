package dev.lapse.acl;

import dev.lapse.bytes.Numbers;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Command;
import dev.lapse.resp.Request;

/** The database in which a client's next request will run: a queued {@code SELECT} holds for what is queued after it. */
final class Selection {
    private boolean queued;
    private int database;

    static int of(Client client) {
        Selection selection = client.transaction() == null ? null : client.attachment(Selection.class);
        return selection != null && selection.queued
                ? selection.database
                : client.database().index();
    }

    /** If the {@code SELECT} then fails, the check at {@code EXEC} sees the database that is really in use. */
    static void note(Client client, Command command, Request request) {
        boolean opensTransaction = client.transaction() == null;
        if (command.name().equals(opensTransaction ? "multi" : "select")) {
            Selection selection = client.attachment(Selection.class, Selection::new);
            selection.queued = !opensTransaction;
            selection.database = opensTransaction ? 0 : (int) Numbers.parseLong(request.word(1));
        }
    }
}
