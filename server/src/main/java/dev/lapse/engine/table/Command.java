package dev.lapse.engine.table;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A row of the command table. A {@link Family} starts it, and the chained methods complete it. */
public final class Command {
    public final Consumer<Call> handler;
    final NameIndex subcommands = new NameIndex();

    private final String name;
    private final String syntax;
    private final String summary;
    private final Group group;
    private final @Nullable Command parent;
    private final List<KeySpec> keySpecs = new ArrayList<>();
    private final Set<Category> categories = EnumSet.noneOf(Category.class);
    private final CommandStats stats = new CommandStats();
    private int arity;
    private int flags;
    private int firstKeyIndex;
    private int elementIndex;
    private @Nullable ToIntFunction<Request> flagsOfRequest;

    Command(@Nullable Command parent, Group group, String usage, String summary, Consumer<Call> handler) {
        int space = usage.indexOf(' ');
        this.name = space < 0 ? usage : usage.substring(0, space);
        this.syntax = space < 0 ? "" : usage.substring(space + 1);
        this.parent = parent;
        this.group = group;
        this.arity = arityOf(usage, parent == null ? 1 : 2);
        this.summary = summary;
        this.handler = handler;
        categories.addAll(group.categories);
    }

    /** Counts the words outside square brackets. */
    private static int arityOf(String usage, int nameWords) {
        int words = nameWords;
        int depth = 0;
        for (int i = 0; i < usage.length(); i++) {
            char letter = usage.charAt(i);
            depth += letter == '[' ? 1 : letter == ']' ? -1 : 0;
            words += depth == 0 && letter == ' ' && usage.charAt(i + 1) != '[' ? 1 : 0;
        }
        return usage.contains("[") ? -words : words;
    }

    /** For a usage that does not show it, such as one with {@code <A | B C>}. See {@link #arity()}. */
    public Command arity(int words) {
        arity = words;
        return this;
    }

    public Command with(Flag... added) {
        for (Flag flag : added) {
            flags |= flag.bit();
        }
        return this;
    }

    public Command fast() {
        return with(Flag.FAST, Flag.BRIEF);
    }

    /** It may run while data is loading or stale, because it does not depend on the data. */
    public Command anyTime() {
        return with(Flag.LOADING, Flag.STALE, Flag.LOCAL);
    }

    /** Adds ACL categories to those that follow from the group and the flags. */
    public Command in(Category... added) {
        Collections.addAll(categories, added);
        return this;
    }

    /** The first argument is a key. */
    public Command key(KeyUse use) {
        return key(1, use);
    }

    public Command key(int index, KeyUse use) {
        return keys(new KeySpec.Range(index, index, 1, use));
    }

    /** The words from {@code first} to {@code last} are keys, where -1 is the last word. */
    public Command keys(int first, int last, KeyUse use) {
        return keys(new KeySpec.Range(first, last, 1, use));
    }

    /** The word at {@code countAt} says how many keys follow it. */
    public Command countedKeys(int countAt, KeyUse use) {
        return keys(new KeySpec.Counted(countAt, 1, use));
    }

    public Command keys(KeySpec spec) {
        if (keySpecs.isEmpty()) {
            firstKeyIndex = spec.firstIndex();
        }
        keySpecs.add(spec);
        return this;
    }

    /** This word, where -1 is the last, names an element of the first key. It is a hint for prefetching. */
    public Command element(int index) {
        elementIndex = index;
        return this;
    }

    /** For a command whose flags depend on its words, as a script's do. The function gives them all, as bits. */
    public Command flagsBy(ToIntFunction<Request> function) {
        flagsOfRequest = function;
        return this;
    }

    public String name() {
        return name;
    }

    /** With its parent's, as in {@code client|list}. */
    public String fullName() {
        return parent == null ? name : parent.name + "|" + name;
    }

    /** The arguments, for people to read. */
    public String syntax() {
        return syntax;
    }

    /** The number of words, the name included. If it is negative, that is the least. */
    public int arity() {
        return arity;
    }

    public String summary() {
        return summary;
    }

    public Group group() {
        return group;
    }

    public @Nullable Command parent() {
        return parent;
    }

    public Collection<Command> subcommands() {
        return subcommands.all();
    }

    public CommandStats stats() {
        return stats;
    }

    public List<KeySpec> keySpecs() {
        return keySpecs;
    }

    /** See {@link KeySpec#firstIndex()}. */
    public int firstKeyIndex() {
        return firstKeyIndex;
    }

    /** Where the request names an element, or 0. */
    public int elementIndex(Request request) {
        return elementIndex < 0 ? request.count() + elementIndex : elementIndex;
    }

    public boolean has(Flag flag) {
        return flag.isIn(flags);
    }

    /** The declared {@link Flag}s, as bits. */
    public int flags() {
        return flags;
    }

    public int flagsFor(Request request) {
        return flagsOfRequest == null ? flags : flagsOfRequest.applyAsInt(request);
    }

    public boolean accepts(int words) {
        return arity < 0 ? words >= -arity : words == arity;
    }

    public void findKeys(Request request, KeySpec.Visitor visitor) {
        keySpecs.forEach(spec -> spec.find(request, visitor));
    }

    public Set<Category> categories() {
        Set<Category> all = EnumSet.of(has(Flag.FAST) ? Category.FAST : Category.SLOW);
        boolean onlyANameForOthers = arity == -2 && !subcommands.isEmpty();
        if (!onlyANameForOthers) {
            all.addAll(categories);
        }
        if (has(Flag.WRITE)) {
            all.add(Category.WRITE);
        }
        if (has(Flag.READONLY) && group != Group.SCRIPTING) {
            all.add(Category.READ);
        }
        if (has(Flag.ADMIN)) {
            Collections.addAll(all, Category.ADMIN, Category.DANGEROUS);
        }
        if (has(Flag.BLOCKING)) {
            all.add(Category.BLOCKING);
        }
        return all;
    }
}
