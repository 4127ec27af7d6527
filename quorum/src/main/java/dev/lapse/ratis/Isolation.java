package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Cuts members in this JVM off from the others, for tests. Clients still reach them. */
final class Isolation {
    private static final Set<MemberAddress> ISOLATED = ConcurrentHashMap.newKeySet();

    private Isolation() {}

    static void isolate(MemberAddress member) {
        ISOLATED.add(member);
    }

    static void heal(MemberAddress member) {
        ISOLATED.remove(member);
    }

    static void check(String sender, MemberId receiver) throws IOException {
        if (!ISOLATED.isEmpty()
                && (ISOLATED.contains(receiver.address())
                        || ISOLATED.contains(MemberId.parse(sender).address()))) {
            throw new IOException("it is isolated");
        }
    }
}
