package dev.lapse.differential;

import java.io.IOException;
import java.util.List;

/** What the other server knows, and where it answers otherwise than Lapse by design. */
interface Dialect {
    static Dialect of(Caller server) throws IOException {
        String info = server.call("INFO", "server").text();
        if (info.contains("valkey_version:")) {
            return new Valkey9();
        }
        if (info.contains("redis_version:7.")) {
            return info.contains("redis_version:7.0.") ? new Redis70() : new Redis74();
        }
        return new Redis8();
    }

    /** A stray word can make this option, which only Redis 8.8 takes. */
    static boolean aggregatesByCount(List<String> command) {
        return String.join(" ", command).contains("AGGREGATE COUNT");
    }

    /** Servers other than Redis 8 miscount what a group has read after a trim or a delete. */
    static Answer withoutLag(List<String> command, Answer answer) {
        boolean listsGroups = command.get(0).equals("XINFO") && command.contains("GROUPS");
        return listsGroups ? answer.withEachItem(group -> group.without("entries-read", "lag")) : answer;
    }

    /** The grammar's rules for the commands that it has beyond Redis 7.0's. */
    List<String> furtherRules();

    /** Whether only one of the two would refuse the command, after which their data would differ. */
    boolean rulesOut(List<String> command);

    boolean explains(List<String> command, Answer lapse, Answer other);

    /** A reply from either of the two, without what they say in different ways. */
    default Answer comparable(List<String> command, Answer answer) {
        return withoutLag(command, answer);
    }

    /** Whether scripts may call the commands that can block. */
    default boolean scriptsMayBlock() {
        return true;
    }

    /** Whether it can restore this payload of Lapse's. */
    default boolean restores(String payload) {
        return true;
    }
}
