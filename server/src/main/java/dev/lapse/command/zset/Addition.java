package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.zset.SortedSetValue;

/** One run of {@code ZADD}, or of a command that comes down to it. */
public final class Addition {
    private boolean increments;
    private boolean onlyNew;
    private boolean onlyExisting;
    private boolean onlyGreater;
    private boolean onlyLess;
    private boolean countsUpdates;
    private int added;
    private int updated;

    public Addition(boolean increments) {
        this.increments = increments;
    }

    /** Takes the next word if it is {@code NX}, {@code XX} or {@code CH}. */
    public boolean takeBasicOption(Options options) {
        if (options.take("NX")) {
            onlyNew = true;
        } else if (options.take("XX")) {
            onlyExisting = true;
        } else if (options.take("CH")) {
            countsUpdates = true;
        } else {
            return false;
        }
        return true;
    }

    public boolean excludesEveryMember() {
        return onlyNew && onlyExisting;
    }

    /**
     * Applies the scores, replies, and tells whether anything changed. The last word is the last member, and members are
     * {@code stride} words apart.
     */
    public boolean run(Call call, double[] scores, int stride) {
        SortedSetValue set = call.db().editOrCreate(call.key(), ValueType.SORTED_SET);
        double result = Double.NaN;
        for (int i = 0; i < scores.length; i++) {
            result = apply(set, call.arg(call.count() - 1 - (scores.length - 1 - i) * stride), scores[i]);
        }
        boolean changed = added + updated > 0;
        if (changed) {
            call.db().save(call.key(), set, EventClass.ZSET, increments ? "zincr" : "zadd");
        }
        if (increments) {
            Scored.replyWithScore(call.reply(), result);
        } else {
            call.reply().integer(countsUpdates ? added + updated : added);
        }
        return changed;
    }

    void parseAndRun(Call call) {
        Options options = new Options(call, 2);
        for (boolean taken = true; taken; ) {
            taken = takeOption(options);
        }
        int first = options.position();
        check(call.count() - first);
        double[] scores = new double[(call.count() - first) / 2];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = call.decimal(first + 2 * i);
        }
        run(call, scores, 2);
    }

    private boolean takeOption(Options options) {
        if (options.take("GT")) {
            onlyGreater = true;
        } else if (options.take("LT")) {
            onlyLess = true;
        } else if (options.take("INCR")) {
            increments = true;
        } else {
            return takeBasicOption(options);
        }
        return true;
    }

    private void check(int words) {
        if (words == 0 || words % 2 != 0) {
            throw ErrorReply.syntax();
        }
        if (excludesEveryMember()) {
            throw new ErrorReply("ERR XX and NX options at the same time are not compatible");
        }
        if ((onlyGreater && onlyLess) || (onlyNew && (onlyGreater || onlyLess))) {
            throw new ErrorReply("ERR GT, LT, and/or NX options at the same time are not compatible");
        }
        if (increments && words > 2) {
            throw new ErrorReply("ERR INCR option supports a single increment-element pair");
        }
    }

    /** Returns the member's score, or NaN if an option ruled the change out. */
    private double apply(SortedSetValue set, Bytes member, double given) {
        double old = set.score(member);
        if (Double.isNaN(old) ? onlyExisting : onlyNew) {
            return Double.NaN;
        }
        if (Double.isNaN(old)) {
            set.put(member, given);
            added++;
            return given;
        }
        double score = increments ? old + given : given;
        if (Double.isNaN(score)) {
            throw new ErrorReply("ERR resulting score is not a number (NaN)");
        }
        if ((onlyGreater && score <= old) || (onlyLess && score >= old)) {
            return Double.NaN;
        }
        if (score != old) {
            set.put(member, score);
            updated++;
        }
        return score;
    }
}
