package dev.lapse.cluster;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import java.util.List;

/** An entry of a shard's log that concerns the cluster: a line with its kind and some words, and a body. */
record Change(Kind kind, List<String> words, Bytes body) {
    enum Kind {
        /** The body is the whole new {@link ShardState}. */
        STATE,
        /** The giver, its attempt and the slots whose keys are about to come. It replaces any earlier import. */
        BEGIN,
        /** The next piece of their snapshot. */
        SNAPSHOT,
        /** The next piece of the effects on them since. The first ends the snapshot. */
        EFFECTS,
        /** The primary has applied them all, and no more come. The giver may release the slots from now on. */
        SEAL,
        /** The giver has given up, or is gone. */
        DROP,
        /** The keys are this shard's. The word is how far the giver's clock is behind, and the body as for the first. */
        ADOPT
    }

    static Change of(ShardState state) {
        return new Change(Kind.STATE, List.of(), Bytes.of(state.format()));
    }

    static Change decode(Bytes encoded) {
        int end = encoded.find('\n', 0);
        List<String> head = List.of(encoded.slice(0, end).toString().split(" ", -1));
        return new Change(
                Kind.valueOf(head.get(0)), head.subList(1, head.size()), encoded.slice(end + 1, encoded.length()));
    }

    Bytes encode() {
        Buffer encoded = new Buffer().put(kind.name());
        words.forEach(word -> encoded.put(' ').put(word));
        return encoded.put('\n').put(body).view();
    }

    ShardState state() {
        return ShardState.parse(body.toString());
    }
}
