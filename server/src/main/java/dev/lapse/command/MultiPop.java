package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import java.util.List;
import java.util.function.Function;

/** The arguments of {@code LMPOP} and its kin: {@code numkeys key [key ...] side [COUNT count]}. */
public record MultiPop<S>(List<Bytes> keys, S side, long count) {
    public static <S> MultiPop<S> parse(Call call, int numKeysAt, Function<Bytes, S> sides) {
        long keyCount = call.integer(numKeysAt, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
        if (keyCount >= call.count() - numKeysAt - 1) {
            throw ErrorReply.syntax();
        }
        int sideAt = numKeysAt + 1 + (int) keyCount;
        S side = sides.apply(call.arg(sideAt));
        Options options = new Options(call, sideAt + 1);
        long count = options.take("COUNT", 1)
                ? call.integer(options.value(), 1, Long.MAX_VALUE, "ERR count should be greater than 0")
                : 1;
        options.end();
        return new MultiPop<>(call.args(numKeysAt + 1, sideAt), side, count);
    }
}
