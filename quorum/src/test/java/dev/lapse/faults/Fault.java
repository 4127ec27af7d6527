package dev.lapse.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Patience;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** What is done to the quorum while clients work. Each is mended before the next. */
enum Fault {
    KILL,
    PAUSE,
    ISOLATE,
    /** The victim can call the others, but they cannot call it. */
    DEAFEN,
    /** Two members cannot reach each other, while the third reaches both. */
    SPLIT_PAIR,
    HAND_OVER,
    WIPE,
    REPLACE,
    KILL_ALL;

    /** {@code progress} waits for what has to happen while the fault lasts. */
    void inflict(Processes quorum, MemberProcess primary, MemberProcess victim, Runnable progress)
            throws IOException, InterruptedException {
        MemberProcess next = quorum.members.get((quorum.members.indexOf(victim) + 1) % quorum.members.size());
        switch (this) {
            case KILL, WIPE -> {
                victim.kill();
                if (this == WIPE) {
                    victim.wipe();
                }
                progress.run();
                victim.start();
            }
            case PAUSE -> {
                victim.signal("STOP");
                progress.run();
                victim.signal("CONT");
            }
            case ISOLATE, DEAFEN, SPLIT_PAIR -> {
                quorum.hold((from, to) -> switch (this) {
                    case ISOLATE -> from.equals(victim) || to.equals(victim);
                    case DEAFEN -> to.equals(victim);
                    default -> List.of(from, to).containsAll(List.of(victim, next));
                });
                progress.run();
                quorum.heal();
            }
            case HAND_OVER ->
                assertThat(primary.ask(20_000, "QUORUM", "HANDOVER")).isEqualTo("OK");
            case REPLACE -> {
                MemberProcess leaving = victim.equals(primary) ? next : victim;
                assertThat(primary.ask(20_000, "QUORUM", "REMOVE", leaving.entry))
                        .isEqualTo("OK");
                leaving.kill();
                leaving.wipe();
                progress.run();
                leaving.start();
                Patience.await("the member to be added")
                        .pollInterval(Duration.ofMillis(200))
                        .until(() -> quorum.members.stream()
                                .anyMatch(member -> member.ask(20_000, "QUORUM", "ADD", leaving.entry)
                                        .equals("OK")));
            }
            case KILL_ALL -> {
                for (MemberProcess member : quorum.members) {
                    member.kill();
                }
                for (MemberProcess member : quorum.members) {
                    member.start();
                }
            }
        }
    }
}
