package dev.lapse.engine;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A run of pipelined requests, parsed together so that the cache misses of their lookups overlap. */
public final class Batch {
    private static final int MAX_REQUESTS = 32;
    private static final int MAX_PREFETCHED_KEY_BYTES = 256;

    private final CommandTable table;
    private final @Nullable Command[] commands = new Command[MAX_REQUESTS];
    private final Request[] requests = new Request[MAX_REQUESTS];
    private final int[] starts = new int[MAX_REQUESTS + 1];
    private final int[] keyHashes = new int[MAX_REQUESTS];

    public Batch(CommandTable table) {
        this.table = table;
        Arrays.setAll(requests, index -> new Request());
    }

    /** Parses the whole requests that come next and returns how many. A fault is thrown once those before it are read. */
    public int fill(RequestReader input, RequestReader.Limits limits, Database database) throws ProtocolException {
        int count = 0;
        starts[0] = input.position();
        try {
            while (count < MAX_REQUESTS && input.next(requests[count], limits)) {
                commands[count] = requests[count].count() == 0 ? null : table.find(requests[count]);
                starts[++count] = input.position();
            }
        } catch (ProtocolException e) {
            if (count == 0) {
                throw e;
            }
        }
        if (count > 1) {
            prefetch(count, database);
        }
        return count;
    }

    public Request request(int index) {
        return requests[index];
    }

    /** Null if the request names none. */
    @Nullable
    Command command(int index) {
        return commands[index];
    }

    /** Where this request starts in the input, which is also where the one before it ends. */
    public int start(int index) {
        return starts[index];
    }

    /** Lets go of an input buffer that may be large. */
    public void release() {
        for (Request request : requests) {
            request.release();
        }
    }

    private void prefetch(int count, Database database) {
        int keys = 0;
        int flags = 0;
        for (int i = 0; i < count; i++) {
            Command command = commands[i];
            int keyAt = command == null ? 0 : command.firstKeyIndex();
            if (command != null && keyAt > 0 && keyAt < requests[i].count()) {
                Bytes key = requests[i].word(keyAt);
                flags |= command.flags();
                if (key.length() <= MAX_PREFETCHED_KEY_BYTES) {
                    keyHashes[keys++] = key.hashCode();
                }
            }
        }
        database.prefetch(keyHashes, keys, Flag.WRITE.isIn(flags));
    }
}
