package dev.lapse.command.string;

import dev.lapse.command.Options;
import dev.lapse.command.TimeForm;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;
import org.jspecify.annotations.Nullable;

/** The options of {@code SET} and {@code MSETEX}. */
final class SetOptions {
    boolean onlyIfAbsent;
    boolean onlyIfPresent;
    boolean returnsOld;

    @Nullable
    Expectation expectation;

    long deadline = Database.NEVER;

    SetOptions(Call call, int first) {
        TimeForm form = null;
        int amount = 0;
        boolean keepsDeadline = false;
        for (Options options = new Options(call, first); options.hasMore(); ) {
            TimeForm given = TimeForm.take(options);
            if (given != null) {
                refuseIf(form != null && form != given);
                form = given;
                amount = options.value();
            } else if (options.take("NX")) {
                onlyIfAbsent = true;
            } else if (options.take("XX")) {
                onlyIfPresent = true;
            } else if (options.take("GET")) {
                returnsOld = true;
            } else if (options.take("KEEPTTL")) {
                keepsDeadline = true;
            } else {
                refuseIf(expectation != null);
                expectation = Expectation.take(call, options);
                refuseIf(expectation == null);
            }
        }
        refuseIf(onlyIfAbsent && onlyIfPresent);
        refuseIf(expectation != null && (onlyIfAbsent || onlyIfPresent));
        refuseIf(keepsDeadline && form != null);
        if (form != null) {
            deadline = form.positiveDeadline(call, amount);
        } else if (keepsDeadline) {
            deadline = Database.KEEP_DEADLINE;
        }
    }

    boolean dependsOnPresence() {
        return onlyIfAbsent || onlyIfPresent;
    }

    private static void refuseIf(boolean contradictory) {
        if (contradictory) {
            throw ErrorReply.syntax();
        }
    }
}
