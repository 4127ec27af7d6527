package dev.lapse.command.list;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.value.ValueType;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.list.ListValue.End;
import java.util.Iterator;

/** {@code LPOS}. */
final class ListSearch {
    private long rank = 1;
    private long wanted = 1;
    private long maxCompared = Long.MAX_VALUE;
    private boolean repliesWithArray;

    private ListSearch(Call call) {
        for (Options options = new Options(call, 3); options.hasMore(); ) {
            switch (options.keyword()) {
                case "RANK" -> rank = rank(call, options.value());
                case "COUNT" -> {
                    wanted = limit(call, options.value(), "ERR COUNT can't be negative");
                    repliesWithArray = true;
                }
                case "MAXLEN" -> maxCompared = limit(call, options.value(), "ERR MAXLEN can't be negative");
                default -> throw ErrorReply.syntax();
            }
        }
    }

    static void run(Call call) {
        ListSearch search = new ListSearch(call);
        ListValue list = call.db().read(call.key(), ValueType.LIST);
        Reply reply = call.reply();
        int mark = reply.beginArray();
        long found = list == null ? 0 : search.replyWithIndexes(list, call.arg(2), reply);
        if (search.repliesWithArray) {
            reply.endArray(mark, found);
        } else if (found == 0) {
            reply.nil();
        }
    }

    private long replyWithIndexes(ListValue list, Bytes element, Reply reply) {
        Iterator<Bytes> elements = list.from(rank > 0 ? End.LEFT : End.RIGHT);
        long matches = 0;
        long found = 0;
        for (long step = 0; step < maxCompared && found < wanted && elements.hasNext(); step++) {
            if (elements.next().equals(element) && ++matches >= Math.abs(rank)) {
                reply.integer(rank > 0 ? step : list.size() - 1 - step);
                found++;
            }
        }
        return found;
    }

    private static long rank(Call call, int index) {
        long rank = call.integer(index, -Long.MAX_VALUE, Long.MAX_VALUE);
        if (rank == 0) {
            throw new ErrorReply("ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... "
                    + "or use negative to start from the end of the list");
        }
        return rank;
    }

    /** Zero stands for no limit. */
    private static long limit(Call call, int index, String error) {
        long limit = call.integer(index, 0, Long.MAX_VALUE, error);
        return limit == 0 ? Long.MAX_VALUE : limit;
    }
}
