package dev.lapse.replication.replica;

import dev.lapse.host.Clock;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.Timeline;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The primary's time, as this node's wall clock plus an offset.
 *
 * <p>The primary read its clock between our question and its answer, so each sample bounds the offset. Recent samples
 * are intersected, each loosened by how far clocks can have drifted since; one that contradicts newer ones dates from
 * before a step, and goes. While zero lies within the bounds the offset is zero. Otherwise it is the lower bound, which
 * never puts this node ahead of the primary, and so never shows a held lock as free.
 */
public final class PrimaryClock implements Timeline {
    private static final Logger LOG = LoggerFactory.getLogger(PrimaryClock.class);
    private static final Pattern TIME = Pattern.compile("\\*(\\d{1,12}) (\\d{1,6})");
    private static final Pattern PASSING_REFUSAL = Pattern.compile("-(LOADING|BUSY|MASTERDOWN|NOAUTH|ERR max).*");
    private static final int KEPT_SAMPLES = 16;

    /** One part in this many, 500 in a million, is how fast NTP may slew a clock. */
    private static final int DRIFT_DIVISOR = 2000;

    /** Up to this much is taken back by running at half speed. More is a step of one of the clocks, and is followed. */
    private static final long SMALL_CORRECTION_MICROS = 1_000_000;

    private enum Source {
        OWN,
        PRIMARY,
        DENIED
    }

    private record Sample(long lowMicros, long highMicros, long takenNanos) {}

    private final Keyspace keyspace;
    private final Clock clock;
    private final Deque<Sample> newestFirst = new ArrayDeque<>();
    private Source source = Source.OWN;
    private long highMicros;

    // The offset glides from one value to another, by one microsecond in every so many.
    private long fromMicros;
    private long targetMicros;
    private long glideStartMicros;
    private int glideDivisor = 1;

    PrimaryClock(Keyspace keyspace, Clock clock) {
        this.keyspace = keyspace;
        this.clock = clock;
    }

    @Override
    public long micros() {
        long wallMicros = clock.micros();
        return wallMicros + offsetAt(wallMicros);
    }

    @Override
    public long latestMillis() {
        long wallMicros = clock.micros();
        return (wallMicros + Math.max(highMicros, offsetAt(wallMicros))) / 1000;
    }

    public long offsetMillis() {
        return Math.round(offsetAt(clock.micros()) / 1000.0);
    }

    /** {@code primary}, {@code own}, or {@code denied} where it is its own because the primary will not tell. */
    public String source() {
        return (isInUse() ? source : Source.OWN).name().toLowerCase(Locale.ROOT);
    }

    boolean isInUse() {
        return keyspace.mode().replicaKeepsPrimaryTime();
    }

    boolean isDenied() {
        return source == Source.DENIED;
    }

    /** Takes the reply to a {@code TIME} that was sent at this moment. */
    void takeAnswer(String reply, long askedNanos) {
        Matcher time = TIME.matcher(reply);
        if (time.matches()) {
            long low = Long.parseLong(time.group(1)) * 1_000_000 + Long.parseLong(time.group(2)) - clock.micros();
            long nowNanos = clock.nanos();
            source = Source.PRIMARY;
            if (clock.isFrozen()) {
                takeExactly(low);
            } else {
                add(new Sample(low, low + TimeUnit.NANOSECONDS.toMicros(nowNanos - askedNanos), nowNanos));
            }
        } else if (!isDenied() && !PASSING_REFUSAL.matcher(reply).matches()) {
            LOG.warn("Judging deadlines by this machine's clock: the primary answered TIME with {}", reply);
            source = Source.DENIED;
            newestFirst.clear();
            correct(0, 0);
        }
    }

    /** For a replica that is promoted: it goes on from its primary's time, and returns to its own too slowly to tell. */
    void slewAway() {
        source = Source.OWN;
        newestFirst.clear();
        glide(offsetAt(clock.micros()), 0, DRIFT_DIVISOR);
    }

    /** Under a frozen clock a round trip takes no time, and a glide would never end. */
    private void takeExactly(long offsetMicros) {
        newestFirst.clear();
        highMicros = offsetMicros;
        glide(offsetMicros, offsetMicros, 1);
    }

    private void add(Sample latest) {
        List<Sample> older = List.copyOf(newestFirst);
        newestFirst.clear();
        newestFirst.add(latest);
        long low = latest.lowMicros();
        long high = latest.highMicros();
        for (Sample sample : older) {
            long drift = TimeUnit.NANOSECONDS.toMicros(latest.takenNanos() - sample.takenNanos()) / DRIFT_DIVISOR;
            boolean contradicts = sample.lowMicros() - drift > high || sample.highMicros() + drift < low;
            if (contradicts || newestFirst.size() == KEPT_SAMPLES) {
                break;
            }
            newestFirst.add(sample);
            low = Math.max(low, sample.lowMicros() - drift);
            high = Math.min(high, sample.highMicros() + drift);
        }
        correct(low, high);
    }

    private void correct(long low, long high) {
        highMicros = high;
        long wanted = low <= 0 && high >= 0 ? 0 : low;
        long present = offsetAt(clock.micros());
        boolean smallStepBack = wanted < present && present - wanted <= SMALL_CORRECTION_MICROS;
        glide(smallStepBack ? present : wanted, wanted, 2);
    }

    private void glide(long from, long target, int divisor) {
        fromMicros = from;
        targetMicros = target;
        glideDivisor = divisor;
        glideStartMicros = clock.micros();
    }

    private long offsetAt(long wallMicros) {
        if (!isInUse()) {
            return 0;
        }
        long reach = Math.max(0, wallMicros - glideStartMicros) / glideDivisor;
        return fromMicros + Math.max(-reach, Math.min(reach, targetMicros - fromMicros));
    }
}
