package dev.lapse.journal;

import dev.lapse.bytes.Buffer;
import dev.lapse.resp.Reply;
import java.util.ArrayList;
import java.util.List;

/**
 * The sequence of all changes. Each change is an <em>effect</em>: a command that repeats it, encoded once and copied to
 * the streams of the log and the replicas.
 *
 * <p>Effects are made inside a <em>unit</em>: a command, a transaction, a script or one background removal. A unit with
 * several effects leaves as one transaction. Units are numbered, and a number is a <em>position</em>. {@link
 * JournalReader}s report the position that they have reached, and output waits for the lowest.
 */
public final class Journal {
    public static final int LOG = 1;
    public static final int REPLICAS = 2;
    public static final int EVERYWHERE = LOG | REPLICAS;

    private static final int KEPT_BYTES = 1 << 20;
    private static final int KEPT_EFFECTS = 64;

    private final EffectStream log = new EffectStream();
    private final EffectStream replicas = new EffectStream();
    private final Reply encoder = new Reply();
    private final Effect unwanted = new Effect(encoder);
    private final List<Effect> unit = new ArrayList<>();
    private final List<Runnable> lastSteps = new ArrayList<>();
    private long position;
    private boolean unitHasPosition;
    private int count;
    private int depth;
    private boolean compound;

    private int allowed = EVERYWHERE;

    /** The position of the last unit that has ended. Units without effects have none. */
    public long position() {
        return position;
    }

    /** The same, or that of the running unit if it has made an effect. */
    public long runningPosition() {
        return unitHasPosition ? position + 1 : position;
    }

    /** Gives a position to something that has no effect, so that what a client hears of it waits for the readers too. */
    public void advance() {
        if (depth == 0) {
            position++;
        } else {
            unitHasPosition = true;
        }
    }

    public EffectStream log() {
        return log;
    }

    public EffectStream replicas() {
        return replicas;
    }

    /** What its buffers hold. */
    public long memoryBytes() {
        return (long) encoder.buffer().array().length
                + log.pending().array().length
                + replicas.pending().array().length;
    }

    /** The size of the running unit's effects so far. */
    public int unitBytes() {
        return encoder.buffer().length();
    }

    /** Whether anyone is listening. */
    public boolean areWanted() {
        return log.isOpen() || replicas.isOpen();
    }

    /** Limits where the effects of commands go until the unit ends, for a script's {@code set_repl}. */
    public void restrict(int targets) {
        allowed = targets;
    }

    /** Drops the unit's effects, past and to come, when it is taken back or the server stops within it. */
    public void abandonUnit() {
        count = 0;
        allowed = 0;
        lastSteps.clear();
        encoder.buffer().clear(KEPT_BYTES);
    }

    /** Units nest, and only the outermost counts. */
    public void beginUnit() {
        depth++;
    }

    /** Lets the effects so far leave by themselves, if the unit is one command and not a transaction or a script. */
    public void splitUnit() {
        if (depth == 1 && !compound) {
            endUnit();
            beginUnit();
        }
    }

    /** Says that the running unit is a transaction or a script, which nothing may split. */
    public void keepWhole() {
        compound = true;
    }

    /** Adds a step to the end of the running unit, which may add effects to it. */
    public void beforeUnitEnds(Runnable step) {
        lastSteps.add(step);
    }

    public void endUnit() {
        while (depth == 1 && !lastSteps.isEmpty()) {
            lastSteps.remove(0).run();
        }
        if (--depth > 0) {
            return;
        }
        allowed = EVERYWHERE;
        compound = false;
        position = runningPosition();
        unitHasPosition = false;
        if (count > 0) {
            // A log that was closed within the unit starts again from a snapshot, which will hold the unit.
            if (log.isOpen()) {
                copyUnit(log, LOG);
            }

            copyUnit(replicas, REPLICAS);
            count = 0;
            encoder.buffer().clear(KEPT_BYTES);
            if (unit.size() > KEPT_EFFECTS) {
                unit.subList(KEPT_EFFECTS, unit.size()).clear();
            }
        }
    }

    /** Starts an effect on one database. The first word to add is the command. */
    public Effect in(int database) {
        return begin(database, allowed);
    }

    public Effect in(int database, int targets) {
        return begin(database, targets & allowed);
    }

    /** Starts an effect of expiry or eviction, which no script can hold back. */
    public Effect removalIn(int database) {
        return begin(database, EVERYWHERE);
    }

    private Effect begin(int database, int wantedTargets) {
        if (depth == 0) {
            throw new IllegalStateException("an effect outside a unit");
        }
        int targets = wantedTargets & ((log.isOpen() ? LOG : 0) | (replicas.isOpen() ? REPLICAS : 0));
        if (targets == 0) {
            return unwanted;
        }
        unitHasPosition = true;
        if (count == unit.size()) {
            unit.add(new Effect(encoder));
        }
        return unit.get(count++).begin(database, targets);
    }

    private void copyUnit(EffectStream stream, int target) {
        int matching = 0;
        for (int i = 0; i < count; i++) {
            matching += (unit.get(i).targets & target) == 0 ? 0 : 1;
        }
        Buffer encoded = encoder.buffer();
        for (int i = 0, copied = 0; copied < matching; i++) {
            Effect effect = unit.get(i);
            if ((effect.targets & target) != 0) {
                if (copied++ == 0 && matching > 1) {
                    stream.beginTransaction();
                }
                stream.select(effect.database);
                int end = i + 1 < count ? unit.get(i + 1).start : encoded.length();
                stream.append(effect.words, encoded.array(), effect.start, end);
            }
        }
        if (matching > 1) {
            stream.endTransaction();
        }
    }
}
