package dev.lapse.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.faults.Worker.Kind;
import dev.lapse.faults.Worker.Step;
import dev.lapse.testing.Resp;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks what the workers heard against the times at which they asked and heard it. Counters only grow, and each job and owner is
 * unique, so no search for an order is needed. An error must mean that nothing happened; a lost connection may mean either.
 */
record Verdict(List<Step> steps) {
    /** A primary's clock may slew by 500 in a million, and deadlines are whole milliseconds. */
    private static final long LEASE_NANOS = (Worker.LOCK_MILLIS - Worker.LOCK_MILLIS / 2000 - 2) * 1_000_000;

    void requireOnlyExpectedErrors() {
        assertThat(steps.stream()
                        .map(Step::reply)
                        .filter(Resp.Failure.class::isInstance)
                        .distinct())
                .allSatisfy(error ->
                        assertThat(((Resp.Failure) error).text()).matches("(READONLY|MASTERDOWN|UNBLOCKED) .*"));
    }

    void requireALinearizableCounter(long finalValue) {
        List<Step> increments = answered(Kind.INCREMENT).toList();
        requireGrowing(
                increments,
                Stream.concat(increments.stream(), answered(Kind.READ_COUNTER)).toList());
        long[] possible = of(Kind.INCREMENT)
                .filter(step -> step.isAnswered() || step.isUnknown())
                .mapToLong(Step::sentNanos)
                .sorted()
                .toArray();
        answered(Kind.READ_COUNTER).filter(read -> numberOf(read) > 0).forEach(read -> {
            assertThat(numberOf(read)).as("%s", read).isLessThanOrEqualTo(finalValue);
            assertThat(possible[(int) numberOf(read) - 1])
                    .as("%s is from the future", read)
                    .isLessThan(read.endedNanos());
        });
        assertThat(finalValue)
                .isBetween(
                        increments.stream().mapToLong(Verdict::numberOf).max().orElseThrow(), (long) possible.length);
    }

    /** Returns the number of grants. */
    int requireExclusiveLocks() {
        List<Step> grants =
                answered(Kind.TAKE).filter(step -> step.reply() != null).toList();
        requireGrowing(grants, grants);
        Map<String, Long> releasedNanos = of(Kind.RELEASE)
                .filter(step -> step.isAnswered() || step.isUnknown())
                .collect(toMap(Step::value, Step::sentNanos));
        Map<String, List<Step>> witnesses = Stream.concat(grants.stream(), answered(Kind.READ_LOCK))
                .sorted(Comparator.comparingLong(Step::endedNanos))
                .collect(groupingBy(Step::key));
        witnesses.values().forEach(heard -> {
            for (int i = 0; i < heard.size(); i++) {
                Step grant = heard.get(i);
                if (grant.kind() == Kind.TAKE) {
                    long heldUntil = Math.min(
                            grant.sentNanos() + LEASE_NANOS, releasedNanos.getOrDefault(grant.value(), Long.MAX_VALUE));
                    requireHeld(grant, heldUntil, heard.subList(i + 1, heard.size()));
                }
            }
        });
        return grants.size();
    }

    void requireEachJobOnce(List<?> left) {
        List<Object> found = Stream.concat(
                        answered(Kind.POP)
                                .filter(step -> step.reply() != null)
                                .<Object>map(step -> ((List<?>) step.reply()).get(1)),
                        left.stream())
                .toList();
        Set<Object> distinct = new HashSet<>(found);
        Set<String> possible = of(Kind.PUSH)
                .filter(step -> step.isAnswered() || step.isUnknown())
                .map(Step::value)
                .collect(toSet());
        assertThat(found.size()).as("jobs, against distinct ones").isEqualTo(distinct.size());
        assertThat(distinct.stream().filter(job -> !possible.contains(job)))
                .as("jobs that were refused")
                .isEmpty();
        assertThat(answered(Kind.PUSH)
                        .filter(push -> !distinct.contains(push.value()))
                        .count())
                .as("jobs that no one heard of again, against pops whose outcome is unknown")
                .isLessThanOrEqualTo(of(Kind.POP).filter(Step::isUnknown).count());
    }

    private static void requireHeld(Step grant, long untilNanos, List<Step> later) {
        later.stream().takeWhile(step -> step.endedNanos() < untilNanos).forEach(step -> {
            assertThat(step.kind()).as("%s while %s holds", step, grant).isEqualTo(Kind.READ_LOCK);
            if (step.sentNanos() > grant.endedNanos()) {
                assertThat(step.reply()).as("%s while %s holds", step, grant).isEqualTo(grant.value());
            }
        });
    }

    /** No number is drawn twice, and no step gives less than one that had ended before it began. */
    private static void requireGrowing(List<Step> draws, List<Step> all) {
        Map<Long, Step> byNumber = new HashMap<>();
        draws.forEach(draw -> assertThat(byNumber.put(numberOf(draw), draw))
                .as("the other draw of %s", draw)
                .isNull());
        List<Step> byEnd =
                all.stream().sorted(Comparator.comparingLong(Step::endedNanos)).toList();
        long highest = 0;
        int ended = 0;
        for (Step step :
                all.stream().sorted(Comparator.comparingLong(Step::sentNanos)).toList()) {
            for (; byEnd.get(ended).endedNanos() < step.sentNanos(); ended++) {
                highest = Math.max(highest, numberOf(byEnd.get(ended)));
            }
            assertThat(numberOf(step))
                    .as("%s", step)
                    .isGreaterThanOrEqualTo(highest + (step.kind() == Kind.READ_COUNTER ? 0 : 1));
        }
    }

    private Stream<Step> of(Kind kind) {
        return steps.stream().filter(step -> step.kind() == kind);
    }

    private Stream<Step> answered(Kind kind) {
        return of(kind).filter(Step::isAnswered);
    }

    private static long numberOf(Step step) {
        return step.reply() == null ? 0 : Long.parseLong(step.reply().toString());
    }
}
