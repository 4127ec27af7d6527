package dev.lapse.cluster;

import dev.lapse.keyspace.Role;
import dev.lapse.quorum.Quorum;
import dev.lapse.resp.ErrorReply;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The primary's changes to its shard, one at a time, so that each is judged against the state that it will be applied to. */
final class Changes {
    static final String NOT_THE_PRIMARY = "READONLY This member is not its shard's primary.";

    private record Wish(Supplier<@Nullable Change> change, Consumer<@Nullable String> outcome) {}

    private final Role role;
    private final Quorum quorum;
    private final Queue<Wish> wishes = new ArrayDeque<>();
    private @Nullable Wish proposed;

    Changes(Role role, Quorum quorum) {
        this.role = role;
        this.quorum = quorum;
    }

    boolean isIdle() {
        return proposed == null && wishes.isEmpty();
    }

    boolean isAwaitingCommit() {
        return proposed != null;
    }

    /**
     * In its turn, makes the change that the supplier gives. That may give null for none, or throw an {@link ErrorReply}. The
     * outcome is null once it has been applied, or else an error.
     */
    void make(Supplier<@Nullable Change> change, Consumer<@Nullable String> outcome) {
        wishes.add(new Wish(change, outcome));
    }

    /** Between commands. */
    void advance() {
        while (proposed == null && !wishes.isEmpty()) {
            Wish wish = wishes.remove();
            Change change;
            try {
                if (role.isReplica()) {
                    throw new ErrorReply(NOT_THE_PRIMARY);
                }
                change = wish.change().get();
            } catch (ErrorReply refusal) {
                wish.outcome().accept(refusal.text());
                continue;
            }
            if (change == null) {
                wish.outcome().accept(null);
            } else {
                proposed = wish;
                quorum.propose(change.encode());
            }
        }
    }

    /** A primary applies no change but its own. */
    void applied() {
        end(null);
    }

    /** For a member that is not the primary any more. Its last change may be committed all the same. */
    void abandon() {
        end(NOT_THE_PRIMARY);
    }

    private void end(@Nullable String error) {
        Wish wish = proposed;
        proposed = null;
        if (wish != null) {
            wish.outcome().accept(error);
        }
    }
}
