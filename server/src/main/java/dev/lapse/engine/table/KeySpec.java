package dev.lapse.engine.table;

import dev.lapse.bytes.Numbers;
import dev.lapse.resp.Request;
import java.util.function.Function;

/** Finds keys among a request's words. It may be given a malformed request, and then finds what it can. */
@FunctionalInterface
public interface KeySpec {
    /** Keys that the data names, as in the patterns of {@code SORT}. */
    KeySpec UNKNOWABLE = (request, visitor) -> {};

    interface Visitor {
        void key(int index, KeyUse use);
    }

    void find(Request request, Visitor visitor);

    /** Where the first key is if there is one, for prefetching, or 0 if that takes a search. */
    default int firstIndex() {
        return 0;
    }

    /** Keys at fixed places. A negative {@code last} counts from the end, where -1 is the last word. */
    record Range(int first, int last, int step, KeyUse use) implements KeySpec {
        @Override
        public int firstIndex() {
            return first;
        }

        @Override
        public void find(Request request, Visitor visitor) {
            int end = last < 0 ? request.count() + last : Math.min(last, request.count() - 1);
            for (int index = first; index <= end; index += step) {
                visitor.key(index, use);
            }
        }
    }

    /** Shard channels, from the first argument to {@code last}. They are no keys, but proxies route by them. */
    record Channels(int last) implements KeySpec {
        @Override
        public void find(Request request, Visitor visitor) {}
    }

    /** One key, whose use depends on the options. */
    record Varying(int index, Function<Request, KeyUse> use) implements KeySpec {
        @Override
        public int firstIndex() {
            return index;
        }

        @Override
        public void find(Request request, Visitor visitor) {
            if (index < request.count()) {
                visitor.key(index, use.apply(request));
            }
        }
    }

    /** Keys that follow their own count, as in {@code numkeys key [key ...]}. */
    record Counted(int countAt, int step, KeyUse use) implements KeySpec {
        @Override
        public int firstIndex() {
            return countAt + 1;
        }

        @Override
        public void find(Request request, Visitor visitor) {
            int count = countIn(request);
            for (int key = 0; key < count; key++) {
                visitor.key(countAt + 1 + key * step, use);
            }
        }

        /** Zero if the count is malformed, or more than the words that follow it. */
        public int countIn(Request request) {
            long count = countAt < request.count() ? Numbers.parseLong(request.word(countAt)) : 0;
            return count > 0 && count <= (request.count() - countAt - 1) / step ? (int) count : 0;
        }
    }
}
