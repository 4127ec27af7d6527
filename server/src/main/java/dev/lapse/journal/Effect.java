package dev.lapse.journal;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.Reply;

/** The command that is being written to the log and the replicas. Add its words in one go, with no lookup between. */
public final class Effect {
    private final Reply encoder;
    private boolean wanted;

    int database;
    int targets;
    int start;
    int words;

    Effect(Reply encoder) {
        this.encoder = encoder;
    }

    Effect begin(int database, int targets) {
        this.database = database;
        this.targets = targets;
        this.wanted = targets != 0;
        this.start = encoder.buffer().length();
        this.words = 0;

        return this;
    }

    public Effect add(Bytes word) {
        if (wanted) {

            encoder.bulk(word);
            words++;
        }
        return this;
    }

    /** An ASCII keyword. */
    public Effect add(String word) {
        if (wanted) {

            int at = encoder.reserveBulk(word.length());
            byte[] array = encoder.buffer().array();
            for (int i = 0; i < word.length(); i++) {
                array[at + i] = (byte) word.charAt(i);
            }
            words++;
        }
        return this;
    }

    public Effect add(long number) {
        if (wanted) {

            encoder.bulk(number);
            words++;
        }
        return this;
    }

    public Effect addAll(Iterable<Bytes> more) {
        more.forEach(this::add);
        return this;
    }
}
