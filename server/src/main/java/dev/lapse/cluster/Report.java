package dev.lapse.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.resp.Reply;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A shard's answer to {@code CLUSTER EXCHANGE}: what its log says, and its counts.
 *
 * @param attempts as in its state. An import of an attempt up to this one that is not {@code moving} will never be completed
 * @param liveByPrefix by each counted prefix in hexadecimal
 */
record Report(String id, SlotMap map, long attempts, boolean moving, long live, Map<String, Long> liveByPrefix) {
    static Report of(ShardState state, Keyspace keyspace, List<Bytes> prefixes) {
        ReportedCounts counts = keyspace.database(0).counts();
        Map<String, Long> byPrefix = new LinkedHashMap<>();
        for (int position = 0; position < prefixes.size() && !counts.isRecounting(); position++) {
            byPrefix.put(nameOf(prefixes.get(position)), counts.liveUnderPrefix(position));
        }
        return new Report(state.id(), state.map(), state.attempts(), state.move() != null, counts.live(), byPrefix);
    }

    /** A map that reads as this known one is not read again. Throws {@link IllegalArgumentException}. */
    static Report parse(List<String> words, SlotMap known) {
        if (words.size() < 5 || words.size() % 2 == 0) {
            throw new IllegalArgumentException("it is not a shard of Lapse");
        }
        Map<String, Long> byPrefix = new LinkedHashMap<>();
        for (int at = 5; at < words.size(); at += 2) {
            byPrefix.put(words.get(at), Long.parseLong(words.get(at + 1)));
        }
        SlotMap map = words.get(1).equals(known.toString()) ? known : SlotMap.parse(words.get(1));
        return new Report(
                words.get(0),
                map,
                Long.parseLong(words.get(2)),
                words.get(3).equals("true"),
                Long.parseLong(words.get(4)),
                byPrefix);
    }

    static String nameOf(Bytes prefix) {
        return HexFormat.of().formatHex(prefix.toArray());
    }

    void writeTo(Reply reply) {
        reply.array(5 + 2L * liveByPrefix.size())
                .bulk(id)
                .bulk(map.toString())
                .bulk(attempts)
                .bulk(String.valueOf(moving))
                .bulk(live);
        liveByPrefix.forEach((prefix, count) -> reply.bulk(prefix).bulk(count));
    }
}
