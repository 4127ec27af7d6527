package dev.lapse.cluster;

import dev.lapse.bytes.Slot;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.Request;
import java.util.stream.IntStream;

/** Finds the one slot that a request's keys, or its shard channels, are in. */
final class KeySlots implements KeySpec.Visitor {
    static final int NO_KEYS = -1;
    static final int SEVERAL = -2;

    private Request request = new Request();
    private int slot;

    int of(Command command, Request words) {
        return with(NO_KEYS, command, words);
    }

    /** The same for this request together with earlier ones that gave {@code found}. */
    int with(int found, Command command, Request words) {
        slot = found;
        request = words;
        for (KeySpec spec : command.keySpecs()) {
            if (spec instanceof KeySpec.Channels channels) {
                int last = channels.last() < 0 ? words.count() - 1 : channels.last();
                IntStream.rangeClosed(1, last).forEach(this::add);
            } else {
                spec.find(words, this);
            }
        }
        return slot;
    }

    @Override
    public void key(int index, KeyUse use) {
        add(index);
    }

    private void add(int index) {
        int own = Slot.of(request.word(index));
        slot = slot == NO_KEYS || slot == own ? own : SEVERAL;
    }
}
