package dev.lapse.engine;

import dev.lapse.keyspace.Database;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.util.Arrays;

/** A run of pipelined requests, parsed together so that the cache misses of their lookups overlap. */
public final class Batch {
    private static final int MAX_REQUESTS = 32;
    private static final int MAX_PREFETCHED_KEY_BYTES = 256;
    private static final int FIRST_SCRIPT_KEY = 3;

    private final Request[] requests = new Request[MAX_REQUESTS];
    private final int[] starts = new int[MAX_REQUESTS + 1];
    private final int[] keyHashes = new int[MAX_REQUESTS];

    @SuppressWarnings("UnusedVariable") // Stored only so that the prefetching reads are not optimized away.
    private int prefetched;

    public Batch() {
        Arrays.setAll(requests, index -> new Request());
    }

    /** Parses the whole requests that come next and returns how many. A fault is thrown once those before it are read. */
    public int fill(RequestReader input, RequestReader.Limits limits, Database database) throws ProtocolException {
        int count = 0;
        starts[0] = input.position();
        try {
            while (count < MAX_REQUESTS && input.next(requests[count], limits)) {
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

    /** Nearly every command has its key first, and a wrong guess costs only a little time. */
    private void prefetch(int count, Database database) {
        int keys = 0;
        for (int i = 0; i < count; i++) {
            Request request = requests[i];
            int keyAt = request.count() > FIRST_SCRIPT_KEY && request.word(0).is("EVALSHA") ? FIRST_SCRIPT_KEY : 1;
            if (request.count() > keyAt && request.word(keyAt).length() <= MAX_PREFETCHED_KEY_BYTES) {
                keyHashes[keys++] = request.word(keyAt).hashCode();
            }
        }
        prefetched = database.prefetch(keyHashes, keys);
    }
}
