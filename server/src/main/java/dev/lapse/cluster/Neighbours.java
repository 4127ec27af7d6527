package dev.lapse.cluster;

import dev.lapse.config.Config;
import dev.lapse.config.MemberAddress;
import dev.lapse.loop.Host;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member's connections to the shards of its cluster. Twice a second it exchanges maps with each of the others, and the primary
 * puts what is new into the log. Messages travel this way too.
 */
final class Neighbours {
    static final long EXCHANGE_MILLIS = 500;

    private static final Logger LOG = LoggerFactory.getLogger(Neighbours.class);
    private static final long MAX_SILENT_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** As for a subscriber that does not read: messages are dropped rather than kept without end. */
    private static final long MAX_UNSENT_BYTES = 32 << 20;

    private final class Neighbour {
        @Nullable
        ShardLink link;

        @Nullable
        Report report;

        @Nullable
        String trouble;

        long heardNanos = host.clock().nanos();
        int failures;
        boolean asking;

        /** To its primary, or after a failure to each member in turn, which will know the new one. */
        ShardLink linkTo(ShardRecord shard) {
            MemberAddress wanted =
                    shard.members().get(failures % shard.members().size());
            if (link == null || link.isLost() || (!link.member.equals(wanted) && !asking)) {
                close();
                link = new ShardLink(host, config, wanted);
            }
            return link;
        }

        void close() {
            asking = false;
            if (link != null) {
                link.close();
            }
        }
    }

    private final Host host;
    private final Config config;
    private final Shard shard;
    private final Map<String, Neighbour> byId = new LinkedHashMap<>();
    private @Nullable SlotMap news;
    private @Nullable SlotMap mergedInto;

    Neighbours(Host host, Config config, Shard shard) {
        this.host = host;
        this.config = config;
        this.shard = shard;
    }

    /** The map with all that has been heard, some of which the log may not have yet. */
    SlotMap latestMap(ShardState state) {
        if (news != null && !state.map().equals(mergedInto)) {
            mergedInto = state.map();
            news = state.map().merging(news, state.id(), SlotSet.NONE);
        }
        return news == null ? state.map() : news;
    }

    void hear(SlotMap map) {
        ShardState state = shard.requireState();
        news = latestMap(state).merging(map, state.id(), SlotSet.NONE);
        mergedInto = state.map();
    }

    /** The last word of another shard, unless that is old. */
    @Nullable
    Report reportOf(String id) {
        Neighbour neighbour = byId.get(id);
        return neighbour == null || isSilent(id) ? null : neighbour.report;
    }

    boolean isSilent(String id) {
        Neighbour neighbour = byId.get(id);
        return neighbour != null
                && !id.equals(shard.requireState().id())
                && host.clock().nanos() - neighbour.heardNanos > MAX_SILENT_NANOS;
    }

    void exchange() {
        ShardState state = shard.state();
        if (state == null || !shard.isLogged()) {
            return;
        }
        SlotMap map = latestMap(state);
        Import arriving = shard.arriving();
        // Only the giver can say that an import is void, also after it has left.
        List<ShardRecord> shards = Stream.concat(
                        map.shards().stream(), Stream.ofNullable(arriving == null ? null : map.shard(arriving.giver)))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        byId.entrySet().removeIf(known -> {
            boolean gone = !known.getKey().equals(state.id())
                    && shards.stream().noneMatch(other -> other.id().equals(known.getKey()));
            if (gone) {
                known.getValue().close();
            }
            return gone;
        });
        shards.stream().filter(other -> !other.id().equals(state.id())).forEach(other -> exchangeWith(other, state));
    }

    /** To a shard's primary, at most once. No one hears whether it arrives. */
    void send(ShardRecord receiver, Object... words) {
        ShardLink link = neighbour(receiver).linkTo(receiver);
        if (link.unsentBytes() < MAX_UNSENT_BYTES) {
            link.ask(answer -> {}, words);
        }
    }

    void poll() {
        for (Neighbour neighbour : byId.values()) {
            if (neighbour.link != null) {
                neighbour.link.poll();
            }
        }
    }

    void close() {
        byId.values().forEach(Neighbour::close);
    }

    private Neighbour neighbour(ShardRecord other) {
        return byId.computeIfAbsent(other.id(), id -> new Neighbour());
    }

    private void exchangeWith(ShardRecord other, ShardState state) {
        Neighbour neighbour = neighbour(other);
        ShardLink link = neighbour.linkTo(other);
        if (!neighbour.asking) {
            neighbour.asking = true;
            link.ask(answer -> take(answer, other, neighbour), "CLUSTER", "EXCHANGE", state.map());
        }
    }

    private void take(ShardLink.Answer answer, ShardRecord other, Neighbour neighbour) {
        neighbour.asking = false;
        ShardState state = shard.state();
        if (state == null) {
            return;
        }
        String trouble = answer.error();
        try {
            Report report = trouble == null ? Report.parse(answer.words(), state.map()) : null;
            if (report != null && report.id().equals(other.id())) {
                hear(report.map());
                neighbour.report = report;
                neighbour.heardNanos = host.clock().nanos();
            } else if (report != null) {
                trouble = "another shard has its address";
            }
        } catch (IllegalArgumentException e) {
            trouble = String.valueOf(e.getMessage());
        }
        neighbour.failures = trouble == null ? 0 : neighbour.failures + 1;
        if (trouble != null && neighbour.trouble == null && isSilent(other.id())) {
            LOG.warn("The shard of {} cannot be reached: {}", other.primary().name(), trouble);
            neighbour.trouble = trouble;
        } else if (trouble == null && neighbour.trouble != null) {
            LOG.info("The shard of {} answers again", other.primary().name());
            neighbour.trouble = null;
        }
    }
}
