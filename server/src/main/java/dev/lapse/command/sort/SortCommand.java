package dev.lapse.command.sort;

import static dev.lapse.engine.table.KeyUse.READ;
import static java.util.Objects.requireNonNullElse;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.Span;
import dev.lapse.config.EventClass;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.list.ListValue;
import dev.lapse.value.set.SetValue;
import dev.lapse.value.zset.SortedSetValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of {@code SORT} or {@code SORT_RO}. Text is compared by its bytes, as Redis does in the C locale. */
public final class SortCommand {
    private static final String USAGE = " key [BY pattern] [LIMIT offset count] [GET pattern ...] [ASC | DESC] [ALPHA]";
    private static final int ELEMENTS_PER_EFFECT = 1024;

    private record Weighted(
            Bytes element, double number, @Nullable Bytes text) {}

    private final Call call;
    private final SortOptions options;
    private long lookedUpBytes;

    private SortCommand(Call call, boolean mayStore) {
        this.call = call;
        this.options = new SortOptions(call, mayStore);
    }

    public static void declare(CommandTable table) {
        // The generic group would put them in @keyspace, which in Redis they are not.
        Family family = table.family(Group.LIST);
        family.writes(
                        "sort" + USAGE + " [STORE destination]",
                        "Sorts a list, set or sorted set, and returns or stores the result.",
                        call -> new SortCommand(call, true).run())
                .in(Category.SET, Category.SORTEDSET, Category.DANGEROUS)
                .key(READ)
                .keys(SortOptions::findDestination);
        family.reads("sort_ro" + USAGE, "Sorts a list, set or sorted set.", call -> new SortCommand(call, false).run())
                .in(Category.SET, Category.SORTEDSET, Category.DANGEROUS)
                .key(READ)
                .keys(KeySpec.UNKNOWABLE);
    }

    private void run() {
        Value source =
                requireNonNullElse(call.db().readAny(call.key()), call.db().create(ValueType.LIST));
        if (source instanceof SetValue && options.unsorted && needsFixedOrder()) {
            options.unsorted = false;
            options.alphabetical = true;
            options.weights = null;
        }
        call.claimWork(source, options.unsorted && options.count >= 0 ? options.count : Long.MAX_VALUE);
        List<Bytes> elements = options.unsorted
                ? read(source, options.offset, options.count, options.descending)
                : sort(read(source, 0, -1, false));
        List<@Nullable Bytes> rows = rowsFor(elements);
        if (options.destination != null) {
            store(options.destination, rows);
        } else {
            call.reply().array(rows.size());
            rows.forEach(call.reply()::bulk);
        }
    }

    /** A set's own order differs between servers, which neither stored data nor a script may depend on. */
    private boolean needsFixedOrder() {
        return options.destination != null || call.client().kind() == Client.Kind.SCRIPT;
    }

    /** Part of a collection in its own order, with {@code LIMIT}'s meaning for the offset and count. */
    private static List<Bytes> read(Value source, long offset, long count, boolean backwards) {
        List<Bytes> elements = new ArrayList<>();
        if (source instanceof SetValue set) {
            Span window = window(set.size(), offset, count, false);
            set.stream().skip(window.from()).limit(window.length()).forEach(elements::add);
            return elements;
        }
        if (source instanceof ListValue list) {
            Span window = window(list.size(), offset, count, backwards);
            Iterator<Bytes> iterator = window.length() == 0 ? Collections.emptyIterator() : list.from(window.from());
            while (elements.size() < window.length()) {
                elements.add(iterator.next().copy());
            }
        } else if (source instanceof SortedSetValue ranking) {
            Span window = window(ranking.size(), offset, count, backwards);
            ranking.forEach(
                    (int) window.from(), (int) window.to(), false, (member, score) -> elements.add(member.copy()));
        } else {
            throw ErrorReply.wrongType();
        }
        if (backwards) {
            Collections.reverse(elements);
        }
        return elements;
    }

    private List<Bytes> sort(List<Bytes> elements) {
        Comparator<Weighted> order = options.alphabetical
                ? Comparator.comparing(Weighted::text, Comparator.nullsFirst(Comparator.<Bytes>naturalOrder()))
                : Comparator.comparingDouble(Weighted::number).thenComparing(Weighted::element);
        List<Bytes> sorted = elements.stream()
                .map(this::weigh)
                .sorted(options.descending ? order.reversed() : order)
                .map(Weighted::element)
                .toList();
        Span window = window(sorted.size(), options.offset, options.count, false);
        return sorted.subList((int) window.from(), (int) window.to());
    }

    private Weighted weigh(Bytes element) {
        Bytes weight = options.weights == null ? element : lookUp(options.weights, element);
        return new Weighted(element, options.alphabetical || weight == null ? 0 : number(weight), weight);
    }

    /** Here Redis reads as loosely as {@code strtod}: from after white space up to a zero byte. No text is zero. */
    private static double number(Bytes weight) {
        Bytes text = weight.slice(0, weight.find('\0', 0));
        int start = 0;
        while (start < text.length() && " \t\n\013\f\r".indexOf(text.at(start)) >= 0) {
            start++;
        }
        double number = text.isEmpty() ? 0 : Numbers.parseDouble(text.slice(start, text.length()));
        if (Double.isNaN(number)) {
            throw new ErrorReply("ERR One or more scores can't be converted into double");
        }
        // Negative zero ties with zero.
        return number + 0.0;
    }

    private List<@Nullable Bytes> rowsFor(List<Bytes> elements) {
        List<@Nullable Bytes> rows = new ArrayList<>();
        for (Bytes element : elements) {
            if (options.outputs.isEmpty()) {
                rows.add(element);
            }
            options.outputs.forEach(output -> rows.add(lookUp(output, element)));
        }
        return rows;
    }

    private @Nullable Bytes lookUp(KeyPattern pattern, Bytes element) {
        Bytes found = pattern.lookUp(call.db(), element);
        lookedUpBytes += Long.BYTES + (found == null ? 0 : found.length());
        call.claimWork(lookedUpBytes);
        return found;
    }

    /** Replicas get the result, because another server may order ties, or text, in another way. */
    private void store(Bytes destination, List<@Nullable Bytes> rows) {
        List<Bytes> elements = new ArrayList<>(rows.size());
        rows.forEach(row -> elements.add(requireNonNullElse(row, Bytes.EMPTY)));
        call.claimMemory(elements.stream()
                .mapToLong(element -> element.length() + (long) Long.BYTES)
                .sum());
        ListValue list = call.db().create(ValueType.LIST);
        elements.forEach(element -> list.push(ListValue.End.RIGHT, element));
        boolean replaces = call.db().existsForWrite(destination);
        if (elements.isEmpty()) {
            call.db().delete(destination);
        } else {
            call.db().put(destination, list, Database.NEVER);
            call.db().announce(EventClass.LIST, "sortstore", destination);
        }
        if (replaces) {
            call.effect("DEL").add(destination);
        }
        for (int from = 0; from < elements.size(); from += ELEMENTS_PER_EFFECT) {
            int to = Math.min(from + ELEMENTS_PER_EFFECT, elements.size());
            call.effect("RPUSH").add(destination).addAll(elements.subList(from, to));
        }
        call.reply().integer(elements.size());
    }

    /** The indexes that {@code LIMIT} picks out of so many, counting from the end if backwards. */
    private static Span window(long size, long offset, long count, boolean backwards) {
        long from = Math.min(Math.max(offset, 0), size);
        Span window = new Span(from, count < 0 ? size : from + Math.min(count, size - from));
        return backwards ? window.mirrored(size) : window;
    }
}
