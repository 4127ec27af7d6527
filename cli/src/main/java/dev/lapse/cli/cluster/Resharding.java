package dev.lapse.cli.cluster;

import dev.lapse.bytes.Slot;
import dev.lapse.cli.quorum.Background;
import dev.lapse.cli.quorum.QuorumException;
import dev.lapse.cli.quorum.Reading;
import dev.lapse.cli.quorum.Warnings;
import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Room;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Text;
import dev.lapse.cluster.SlotSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks a plan, and sees its moves through one by one. It keeps nothing that the shards could not tell another run. */
record Resharding(List<Standing> shards, Console console) {
    private static final int MAX_READINGS = 5;

    /** Once the moves that an earlier run began are over, and the shards' accounts of their own slots fit together. */
    static Resharding afterMovesUnderWay(List<Standing> found, Console console) throws InterruptedException {
        Resharding now = new Resharding(found, console);
        for (int misfits = 0; misfits < MAX_READINGS; now = now.afresh()) {
            Optional<Standing> giver =
                    now.shards.stream().filter(Standing::isGiving).findFirst();
            if (giver.isPresent()) {
                console.say("Waiting for a move that " + giver.get().name() + " has begun.");
                now.awaitEndOfMove(giver.get());
            } else if (now.holdings().stream().mapToInt(Plan.Holding::size).sum() == Slot.COUNT) {
                return now;
            } else {
                // A move can end between the answers of its receiver and its giver.
                misfits++;
            }
        }
        throw QuorumException.refused("the cluster is being changed by another command. Run this again after that");
    }

    private Resharding afresh() throws InterruptedException {
        List<Standing> read = new ArrayList<>();
        for (Standing each : shards) {
            read.add(each.shard().await());
        }
        return new Resharding(read, console);
    }

    List<Plan.Holding> holdings() {
        return shards.stream().map(Standing::holding).toList();
    }

    Resharding with(Standing newcomer) {
        return new Resharding(
                Stream.concat(shards.stream(), Stream.of(newcomer)).toList(), console);
    }

    /** Refuses a plan that a receiver has no memory for, and warns of what the keys would find different. */
    void check(List<Plan.Move> moves) {
        Map<String, Long> arriving = moves.stream()
                .collect(Collectors.groupingBy(Plan.Move::receiver, Collectors.summingLong(this::bytesOf)));
        arriving.forEach((id, bytes) -> {
            Reading receiver = shard(id).primary();
            Room.shortfall(receiver.name(), receiver.info(), receiver.info().dataBytes() + bytes)
                    .ifPresent(shortfall -> {
                        throw QuorumException.refused(
                                "the shard of %s lacks the memory for its share. %s", receiver.name(), shortfall);
                    });
        });
        Differences.among(shards).forEach(warning -> console.say(Warnings.LEAD, warning));
    }

    void make(List<Plan.Move> moves) throws InterruptedException {
        for (Plan.Move move : moves) {
            console.say(Text.format(
                    "Move %d of %d: %,d slots from %s to %s.",
                    moves.indexOf(move) + 1,
                    moves.size(),
                    move.slots().cardinality(),
                    shard(move.giver()).name(),
                    shard(move.receiver()).name()));
            make(move);
        }
    }

    /** Until every member that answers lists the same shards, primaries and slots. */
    void awaitAgreement() throws InterruptedException {
        for (Patience patience = new Patience(); ; ) {
            Map<Address, CompletableFuture<Map<String, BitSet>>> asked = new LinkedHashMap<>();
            for (Standing each : shards) {
                for (Reading.Listed member : each.shard().await().primary().members()) {
                    Address address = each.shard().members().addressOf(member.entry());
                    asked.put(address, Background.ask(() -> slotsByPrimary(address)));
                }
            }
            Map<Map<String, BitSet>, String> camps = new LinkedHashMap<>();
            asked.forEach(
                    (member, view) -> camps.merge(view.join(), member.toString(), (some, more) -> some + ", " + more));
            camps.remove(Map.<String, BitSet>of());
            if (camps.size() == 1) {
                return;
            }
            console.progress("Waiting for every member to know the slots");
            patience.pause("the members do not agree on the slots: " + String.join(" against ", camps.values()));
        }
    }

    private void make(Plan.Move move) throws InterruptedException {
        Shard giver = shard(move.giver()).shard();
        List<Object> words = new ArrayList<>(List.of("MOVESLOTS", move.receiver()));
        new SlotSet(move.slots()).ranges().forEach(range -> words.addAll(List.of(range.first(), range.last())));
        for (Patience patience = new Patience(); ; ) {
            Standing before = giver.await();
            if (!before.isGiving() && !before.slots().intersects(move.slots())) {
                return;
            }
            // If the answer is lost with the primary, the next one shows whether the move has begun.
            String trouble = before.isGiving() ? null : Shard.offer(before, words);
            if (trouble != null) {
                console.progress(trouble);
                patience.pause(trouble);
                continue;
            }
            Standing after = awaitEndOfMove(giver.await());
            if (!after.failure().isEmpty()) {
                throw QuorumException.failed(
                        "%s gave the move up, and keeps those slots: %s", after.name(), after.failure());
            }
            patience = new Patience();
        }
    }

    private Standing awaitEndOfMove(Standing giver) throws InterruptedException {
        Standing now = giver;
        for (Patience patience = new Patience();
                now.isGiving();
                now = giver.shard().await()) {
            console.progress(now.moveProgress());
            // A copy takes as long as the data does, and the giver itself gives up one that is stuck.
            patience = now.hasReleased() ? patience : new Patience();
            patience.pause("the receiver does not take over the slots that " + now.name() + " has released");
        }
        return now;
    }

    /** By their share of the giver's keys, since hash tags can crowd a few slots. */
    private long bytesOf(Plan.Move move) {
        Reading giver = shard(move.giver()).primary();
        try (Wire wire = Wire.open(giver.address())) {
            List<?> counts = wire.pipeline(move.slots().stream()
                    .mapToObj(slot -> List.of("CLUSTER", "COUNTKEYSINSLOT", String.valueOf(slot)))
                    .toList());
            double keys = counts.stream().mapToDouble(count -> (Long) count).sum();
            return (long) (giver.info().dataBytes()
                    * Math.min(1, keys / Math.max(1, giver.info().storedKeys())));
        } catch (WireException e) {
            throw QuorumException.refused("%s", e.getMessage());
        }
    }

    /** Empty if it does not answer. */
    private static Map<String, BitSet> slotsByPrimary(Address member) {
        try (Wire wire = Wire.open(member, Reading.PATIENCE_MILLIS)) {
            return Listing.readAll(wire).stream()
                    .collect(Collectors.toMap(Listing::name, Listing::slots, (one, other) -> one));
        } catch (WireException e) {
            return Map.of();
        }
    }

    private Standing shard(String id) {
        return shards.stream()
                .filter(shard -> shard.id().equals(id))
                .findFirst()
                .orElseThrow();
    }
}
