package dev.lapse.quorum;

import dev.lapse.bytes.Bytes;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Batch;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.util.List;

/** Applies the effects of other members' entries. */
final class Replayer {
    private static final int MAX_QUOTED_BYTES = 120;

    private final Engine engine;
    private final Batch batch;
    private final RequestReader input = new RequestReader();
    private final Client live;
    private final Client past;
    private int database;

    Replayer(Engine engine) {
        this.engine = engine;
        this.batch = new Batch(engine.commands());
        this.live = engine.clients().create(Client.Kind.PRIMARY, null);
        this.past = engine.clients().create(Client.Kind.LOG, null);
    }

    /** The database that the stream is in. */
    int database() {
        return database;
    }

    void select(int index) throws ConsensusException {
        if (index >= engine.keyspace().databaseCount()) {
            throw new ConsensusException("it is in database " + index + ", beyond the setting 'databases'");
        }
        database = index;
    }

    /** @param recent if not, it happened before this member had caught up, and no subscriber or counter hears of it */
    void apply(List<Bytes> parts, boolean recent) throws ConsensusException {
        Client client = recent ? live : past;
        client.select(engine.keyspace().database(database));
        engine.runner().readTime();
        engine.keyspace().setReadingLog(!recent);
        if (!recent) {
            engine.pubSub().holdMessages();
        }
        for (Bytes part : parts) {
            input.append(part.array(), part.offset(), part.length());
            applyInput(client);
        }
        if (!recent) {
            engine.pubSub().releaseMessages(false);
        }
        engine.keyspace().setReadingLog(false);
        database = client.database().index();
        batch.release();
    }

    private void applyInput(Client client) throws ConsensusException {
        try {
            int count;
            do {
                count = batch.fill(input, RequestReader.Limits.NONE, client.database());
                for (int i = 0; i < count; i++) {
                    run(client, batch.request(i));
                }
            } while (count > 0);
        } catch (ProtocolException e) {
            throw new ConsensusException("it is malformed: " + e.getMessage(), e);
        }
        input.compact();
    }

    private void run(Client client, Request request) throws ConsensusException {
        String error = engine.dispatcher().replay(client, request);
        if (MemoryBudget.refusal().text().equals(error)) {
            throw new ConsensusException("it does not fit in memory. Give this member as much as the others have");
        }
        if (error != null) {
            Bytes reason = Bytes.of(CommandTable.withoutArguments(error)).limit(MAX_QUOTED_BYTES);
            throw new ConsensusException("a command fails with "
                    + reason.quoted()
                    + ". Give this member the version and the settings that the others have");
        }
    }
}
