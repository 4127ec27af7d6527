package dev.lapse.journal;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.resp.Reply;

/** The command that is being written to the log and the replicas. Add its words in one go, with no lookup between. */
public final class Effect {
    private final Reply encoder;
    private final Bytes digits = Bytes.movable().point(new byte[Numbers.digitCount(Long.MAX_VALUE)], 0, 0);
    private long spelled = -1;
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

    /** Writes within a millisecond often have the same deadline, so its digits are kept. */
    public Effect add(long number) {
        if (!wanted || number < 0) {
            return wanted ? add(Bytes.of(number)) : this;
        }
        if (number != spelled) {
            spelled = number;
            digits.point(digits.array(), 0, Numbers.digitCount(number));
            Numbers.writeDigits(number, digits.array(), 0, digits.length());
        }
        return add(digits);
    }

    public Effect addAll(Iterable<Bytes> more) {
        more.forEach(this::add);
        return this;
    }
}
