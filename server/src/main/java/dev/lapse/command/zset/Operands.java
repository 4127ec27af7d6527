package dev.lapse.command.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Weighted inputs, and the ways to combine them. The members of a result are unordered. */
final class Operands {
    enum Aggregate {
        SUM,
        MIN,
        MAX,
        /** Adds up the weights of the sets that hold a member, whatever its scores. */
        COUNT;

        double share(double score, double weight) {
            return this == COUNT ? weight : score * weight;
        }

        double apply(double sofar, double next) {
            return switch (this) {
                case SUM, COUNT -> zeroIfNaN(sofar + next);
                case MIN -> next < sofar ? next : sofar;
                case MAX -> next > sofar ? next : sofar;
            };
        }
    }

    private record Weighted(Operand operand, double weight) {}

    private final Call call;
    private final List<Weighted> inputs = new ArrayList<>();
    private Aggregate aggregate = Aggregate.SUM;

    Operands(Call call, List<Bytes> keys) {
        this.call = call;
        keys.forEach(key -> inputs.add(new Weighted(Operand.read(call.db(), key), 1)));
    }

    int count() {
        return inputs.size();
    }

    void weigh(int index, double weight) {
        inputs.set(index, new Weighted(inputs.get(index).operand, weight));
    }

    void aggregateBy(Aggregate aggregate) {
        this.aggregate = aggregate;
    }

    boolean counts() {
        return aggregate == Aggregate.COUNT;
    }

    List<Scored> union() {
        call.claimWork(inputs.stream()
                .mapToLong(input -> Call.bytesToCopy(input.operand.set(), Long.MAX_VALUE))
                .sum());
        Map<Bytes, Double> scores = new HashMap<>();
        for (Weighted input : smallestFirst()) {
            input.operand.forEach((member, score) ->
                    scores.merge(member, zeroIfNaN(aggregate.share(score, input.weight)), aggregate::apply));
        }
        return listOf(scores);
    }

    /** It may stop once it has {@code enough} members. */
    List<Scored> intersection(long enough) {
        List<Weighted> sorted = smallestFirst();
        Weighted smallest = sorted.get(0);
        List<Weighted> others = sorted.subList(1, sorted.size());
        call.claimWork(smallest.operand.set(), enough);
        List<Scored> result = new ArrayList<>();
        smallest.operand.visitUntil(() -> result.size() >= enough, (member, first) -> {
            double total = zeroIfNaN(aggregate.share(first, smallest.weight));
            for (Weighted other : others) {
                double score = other.operand.score(member);
                if (Double.isNaN(score)) {
                    return;
                }
                total = aggregate.apply(total, aggregate.share(score, other.weight));
            }
            result.add(new Scored(member, total));
        });
        return result;
    }

    /** Each subtraction goes through the smaller of its two sides. */
    List<Scored> difference() {
        call.claimWork(inputs.get(0).operand.set(), Long.MAX_VALUE);
        Map<Bytes, Double> left = new LinkedHashMap<>();
        inputs.get(0).operand.forEach(left::put);
        for (Weighted input : inputs.subList(1, inputs.size())) {
            if (input.operand.size() < left.size()) {
                input.operand.forEach((member, score) -> left.remove(member));
            } else {
                left.keySet().removeIf(input.operand::contains);
            }
        }
        return listOf(left);
    }

    /** Also the order in which Redis adds scores up, which decides how a sum is rounded. */
    private List<Weighted> smallestFirst() {
        return inputs.stream()
                .sorted(Comparator.comparingInt(input -> input.operand.size()))
                .toList();
    }

    private static List<Scored> listOf(Map<Bytes, Double> scores) {
        List<Scored> list = new ArrayList<>(scores.size());
        scores.forEach((member, score) -> list.add(new Scored(member, score)));
        return list;
    }

    /** Infinity times zero, or plus its opposite, counts as zero. */
    private static double zeroIfNaN(double score) {
        return Double.isNaN(score) ? 0 : score;
    }
}
