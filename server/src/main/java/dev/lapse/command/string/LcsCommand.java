package dev.lapse.command.string;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.ArrayList;
import java.util.List;

/** The longest common subsequence of two strings. */
public final class LcsCommand {
    /** A stretch that both strings have. */
    private record Run(int startInOne, int startInOther, int length) {}

    private final Bytes one;
    private final Bytes other;

    /** For each pair of prefixes, the length of their longest common subsequence. */
    private final int[] lengths;

    private LcsCommand(Bytes one, Bytes other) {
        this.one = one;
        this.other = other;
        this.lengths = new int[(one.length() + 1) * (other.length() + 1)];
        for (int i = 1; i <= one.length(); i++) {
            for (int j = 1; j <= other.length(); j++) {
                lengths[cell(i, j)] = endAlike(i, j)
                        ? lengths[cell(i - 1, j - 1)] + 1
                        : Math.max(lengths[cell(i - 1, j)], lengths[cell(i, j - 1)]);
            }
        }
    }

    public static void declare(CommandTable table) {
        table.family(Group.STRING)
                .reads(
                        "lcs key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
                        "Finds the longest common subsequence of two strings.",
                        LcsCommand::run)
                .keys(1, 2, KeyUse.READ);
    }

    private static void run(Call call) {
        Bytes one = stringAt(call, 1);
        Bytes other = stringAt(call, 2);
        boolean lengthOnly = false;
        boolean positions = false;
        boolean withLengths = false;
        long minLength = 0;
        for (Options options = new Options(call, 3); options.hasMore(); ) {
            switch (options.keyword()) {
                case "LEN" -> lengthOnly = true;
                case "IDX" -> positions = true;
                case "WITHMATCHLEN" -> withLengths = true;
                case "MINMATCHLEN" -> minLength = call.integer(options.value());
                default -> throw ErrorReply.syntax();
            }
        }
        if (lengthOnly && positions) {
            throw new ErrorReply("ERR If you want both the length and indexes, please just use IDX.");
        }
        long limitBytes = Math.min(call.engine().config().get(ServerSettings.PROTO_MAX_BULK_LEN), Integer.MAX_VALUE);
        if ((one.length() + 1L) * (other.length() + 1L) > limitBytes / Integer.BYTES) {
            throw new ErrorReply("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
        }
        LcsCommand lcs = new LcsCommand(one, other);
        if (lengthOnly) {
            call.reply().integer(lcs.length());
        } else if (positions) {
            lcs.replyWithRuns(call.reply(), minLength, withLengths);
        } else {
            call.reply().bulk(lcs.subsequence());
        }
    }

    private static Bytes stringAt(Call call, int index) {
        try {
            Bytes value = call.db().readString(call.arg(index));
            return value == null ? Bytes.EMPTY : value.copy();
        } catch (ErrorReply wrongType) {
            throw new ErrorReply("ERR The specified keys must contain string values");
        }
    }

    private int cell(int inOne, int inOther) {
        return inOne * (other.length() + 1) + inOther;
    }

    private boolean endAlike(int inOne, int inOther) {
        return inOne > 0 && inOther > 0 && one.at(inOne - 1) == other.at(inOther - 1);
    }

    private int length() {
        return lengths[lengths.length - 1];
    }

    /** From the strings' ends to their starts. */
    private List<Run> runs() {
        List<Run> runs = new ArrayList<>();
        for (int i = one.length(), j = other.length(); i > 0 && j > 0; ) {
            int length = 0;
            while (endAlike(i - length, j - length)) {
                length++;
            }
            if (length > 0) {
                i -= length;
                j -= length;
                runs.add(new Run(i, j, length));
            } else if (lengths[cell(i - 1, j)] > lengths[cell(i, j - 1)]) {
                i--;
            } else {
                j--;
            }
        }
        return runs;
    }

    private Bytes subsequence() {
        byte[] common = new byte[length()];
        int end = common.length;
        for (Run run : runs()) {
            end -= run.length();
            System.arraycopy(one.array(), one.offset() + run.startInOne(), common, end, run.length());
        }
        return Bytes.wrap(common);
    }

    private void replyWithRuns(Reply reply, long minLength, boolean withLengths) {
        List<Run> runs =
                runs().stream().filter(run -> run.length() >= minLength).toList();
        reply.map(2).bulk("matches").array(runs.size());
        for (Run run : runs) {
            reply.array(withLengths ? 3 : 2);
            reply.array(2).integer(run.startInOne()).integer(run.startInOne() + run.length() - 1L);
            reply.array(2).integer(run.startInOther()).integer(run.startInOther() + run.length() - 1L);
            if (withLengths) {
                reply.integer(run.length());
            }
        }
        reply.bulk("len").integer(length());
    }
}
