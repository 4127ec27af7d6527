package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.value.Sample;
import org.jspecify.annotations.Nullable;

/** The count and the reply that {@code SRANDMEMBER}, {@code HRANDFIELD} and {@code ZRANDMEMBER} share. */
public final class SampleRequest {
    /** With a negative count the data does not bound the reply, so this does. */
    private static final int MAX_REPEATING_MIB = 64;

    private static final int MAX_REPEATING_BYTES = MAX_REPEATING_MIB << 20;
    private static final int MIN_ELEMENT_BYTES = "$0\r\n\r\n".length();

    private final Reply reply;
    private final int replyStart;
    private final long count;
    private final boolean counted;
    private final boolean paired;

    /** Reads any count, and then any option, given in upper case, that pairs each element with its value. */
    public SampleRequest(Call call, @Nullable String pairingOption) {
        reply = call.reply();
        replyStart = reply.buffer().length();
        counted = call.count() > 2;
        count = counted ? call.integer(2, -Long.MAX_VALUE, Long.MAX_VALUE) : -1;
        Options options = new Options(call, 3);
        paired = pairingOption != null && options.take(pairingOption);
        options.end();
        if (paired && Math.abs(count) > Long.MAX_VALUE / 2) {
            throw new ErrorReply("ERR value is out of range");
        }
    }

    public long count() {
        return count;
    }

    public boolean isPaired() {
        return paired;
    }

    /** Starts the reply for a collection of this size, and returns whether any element is to follow. */
    public boolean begin(int size) {
        long length = size == 0 ? 0 : Sample.length(count, size);
        if (count < 0 && length > MAX_REPEATING_BYTES / MIN_ELEMENT_BYTES) {
            throw tooLarge();
        }
        if (counted) {
            reply.array(paired && !reply.isResp3() ? 2 * length : length);
        } else if (length == 0) {
            reply.nil();
        }
        return length > 0;
    }

    /** Replies with an element. If the request {@link #isPaired()}, the caller follows it with the value. */
    public void add(Bytes element) {
        if (count < 0 && reply.buffer().length() - replyStart > MAX_REPEATING_BYTES) {
            throw tooLarge();
        }
        if (paired && reply.isResp3()) {
            reply.array(2);
        }
        reply.bulk(element);
    }

    private static ErrorReply tooLarge() {
        return new ErrorReply("ERR value is out of range, the reply to a negative count may not exceed "
                + MAX_REPEATING_MIB + " MiB");
    }
}
