package dev.lapse.replication.replica;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.report.Info;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.snapshot.Spools;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Receives a snapshot into a spool. It comes either behind its length, or between two copies of a random mark. */
final class Transfer implements Phase {
    private static final Pattern HEADER = Pattern.compile("\\$(?:EOF:(\\w{40})|(\\d{1,18}))");

    private final Context context;
    private final Peer peer;
    private final String streamId;
    private final long offset;
    private final Spools.Spool spool;
    private boolean begun;
    private @Nullable Bytes mark;
    private long totalBytes = -1;
    private long receivedBytes;

    Transfer(Context context, Peer peer, String streamId, long offset) {
        this.context = context;
        this.peer = peer;
        this.streamId = streamId;
        this.offset = offset;
        this.spool = context.spools().create();
    }

    @Override
    public String state() {
        return "sync";
    }

    @Override
    public Phase advance(TimeSlice slice) throws IOException {
        if (!begun && !readHeader()) {
            return this;
        }
        if (mark == null ? takeCounted() : takeUpTo(mark)) {
            spool.commit();
            return new Loading(new Received(context, peer, spool, streamId, offset));
        }
        context.spools().requireRoom();
        peer.input().compact();
        peer.expectMore();
        return this;
    }

    @Override
    public void abandon() throws IOException {
        spool.discard();
    }

    void describe(Info.Fields fields) {
        fields.add("master_sync_total_bytes", totalBytes)
                .add("master_sync_read_bytes", receivedBytes)
                .add("master_sync_left_bytes", totalBytes < 0 ? -1 : totalBytes - receivedBytes)
                .add("master_sync_perc", totalBytes > 0 ? 100.0 * receivedBytes / totalBytes : 0, 2)
                .add("master_sync_last_io_seconds_ago", context.secondsSince(peer.heardNanos()));
    }

    private boolean readHeader() throws IOException {
        String line = peer.readReply();
        if (line == null) {
            return false;
        }
        Matcher header = HEADER.matcher(line);
        if (!header.matches()) {
            throw new IOException("in place of a snapshot it sent " + line);
        }
        if (header.group(1) == null) {
            totalBytes = Long.parseLong(header.group(2));
        } else {
            mark = Bytes.of(header.group(1));
        }
        begun = true;
        return true;
    }

    private boolean takeCounted() throws IOException {
        take((int) Math.min(peer.input().unreadBytes(), totalBytes - receivedBytes));
        return receivedBytes == totalBytes;
    }

    /** The last bytes stay unread, because they may turn out to be the start of the mark. */
    private boolean takeUpTo(Bytes end) throws IOException {
        Bytes unread = peer.unread();
        int at = 0;
        for (; at + end.length() <= unread.length(); at++) {
            if (unread.at(at) == end.at(0) && end.equalsRange(unread.array(), unread.offset() + at, end.length())) {
                take(at);
                peer.skip(end.length());
                return true;
            }
        }
        take(at);
        return false;
    }

    private void take(int count) throws IOException {
        if (count > 0) {
            spool.write(peer.unread().array(), peer.unread().offset(), count);
            peer.skip(count);
            receivedBytes += count;
            context.stats().inputBytes += count;
        }
    }
}
