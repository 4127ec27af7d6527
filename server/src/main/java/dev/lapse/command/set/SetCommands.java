package dev.lapse.command.set;

import static dev.lapse.engine.table.KeyUse.INSERT;
import static dev.lapse.engine.table.KeyUse.INSPECT;
import static dev.lapse.engine.table.KeyUse.READ;
import static dev.lapse.engine.table.KeyUse.REMOVE;
import static dev.lapse.engine.table.KeyUse.TAKE;
import static dev.lapse.value.ValueType.SET;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.KeyWrites;
import dev.lapse.command.Options;
import dev.lapse.command.SampleRequest;
import dev.lapse.command.ScanRequest;
import dev.lapse.config.EventClass;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.journal.Effect;
import dev.lapse.resp.Reply;
import dev.lapse.value.set.SetValue;

/** Adds, finds and removes the members of sets. */
public final class SetCommands {
    private static final int MEMBERS_PER_EFFECT = 1024;

    private SetCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.SET);
        family.writes("sadd key member [member ...]", "Adds members.", SetCommands::add)
                .fast()
                .key(INSERT)
                .element(2);
        family.removes("srem key member [member ...]", "Removes members.", SetCommands::remove)
                .fast()
                .key(REMOVE)
                .element(2);
        family.removes("smove source destination member", "Moves a member to another set.", SetCommands::move)
                .fast()
                .key(TAKE)
                .key(2, INSERT);
        family.removes("spop key [count]", "Removes random members and returns them.", SetCommands::pop)
                .fast()
                .key(TAKE);
        family.reads("scard key", "Counts the members.", SetCommands::size)
                .fast()
                .key(INSPECT);
        family.reads("sismember key member", "Tells whether a set has a member.", SetCommands::contains)
                .fast()
                .key(INSPECT)
                .element(2);
        family.reads("smismember key member [member ...]", "Tells which members a set has.", SetCommands::containsEach)
                .fast()
                .key(READ);
        family.reads("smembers key", "Returns every member.", call -> replyWith(call, readOrEmpty(call, call.key())))
                .key(READ);
        family.reads("srandmember key [count]", "Returns random members.", SetCommands::sample)
                .key(READ);
        family.reads(
                        "sscan key cursor [MATCH pattern] [COUNT count]",
                        "Goes through the members, some at a time.",
                        SetCommands::scan)
                .key(READ);
        SetAlgebraCommands.declare(family);
    }

    static SetValue readOrEmpty(Call call, Bytes key) {
        return call.db().readOrEmpty(key, SET);
    }

    static void replyWith(Call call, SetValue set) {
        set.forEach(call.reply().set(set.size())::bulk);
    }

    private static void add(Call call) {
        SetValue set = call.db().editOrCreate(call.key(), SET);
        int added = 0;
        for (int i = 2; i < call.count(); i++) {
            added += set.add(call.arg(i)) ? 1 : 0;
        }
        if (added > 0) {
            call.db().save(call.key(), set, EventClass.SET, "sadd");
        }
        call.reply().integer(added);
    }

    private static void remove(Call call) {
        SetValue set = call.db().editOrCreate(call.key(), SET);
        int sizeBefore = set.size();
        call.args(2).forEach(set::remove);
        if (set.size() < sizeBefore) {
            call.db().save(call.key(), set, EventClass.SET, "srem");
        }
        call.reply().integer((long) sizeBefore - set.size());
    }

    private static void move(Call call) {
        Bytes member = call.arg(3);
        SetValue source = call.db().edit(call.key(), SET);
        if (source == null || call.key().equals(call.arg(2))) {
            call.reply().integer(source != null && source.contains(member));
            return;
        }
        SetValue destination = call.db().editOrCreate(call.arg(2), SET);
        boolean moved = source.remove(member);
        if (moved) {
            call.db().save(call.key(), source, EventClass.SET, "srem");
            if (destination.add(member)) {
                call.db().save(call.arg(2), destination, EventClass.SET, "sadd");
            }
        }
        call.reply().integer(moved);
    }

    private static void pop(Call call) {
        Options.requireAtMost(call, 3);
        boolean counted = call.count() == 3;
        long wanted = counted ? call.positive(2) : 1;
        SetValue set = call.db().editOrCreate(call.key(), SET);
        int count = (int) Math.min(wanted, set.size());
        call.claimWork(set, count);
        if (counted && count > 0 && count == set.size()) {
            popAll(call, set);
            return;
        }
        if (counted) {
            call.reply().set(count);
        } else if (count == 0) {
            call.reply().nil();
        }
        if (count > 0) {
            popSome(call, set, count);
        }
    }

    private static void popSome(Call call, SetValue set, int count) {
        for (int left = count; left > 0; left -= MEMBERS_PER_EFFECT) {
            Effect effect = call.effect("SREM").add(call.key());
            for (int i = Math.min(left, MEMBERS_PER_EFFECT); i > 0; i--) {
                Bytes member = set.removeRandom(call.random());
                effect.add(member);
                call.reply().bulk(member);
            }
        }
        call.db().save(call.key(), set, EventClass.SET, "spop");
    }

    private static void popAll(Call call, SetValue set) {
        replyWith(call, set);
        call.db().save(call.key(), call.db().create(SET), EventClass.SET, "spop");
        KeyWrites.travelAsDelete(call, ExpirySettings.LAZYFREE_LAZY_SERVER_DEL);
    }

    private static void size(Call call) {
        call.reply().integer(readOrEmpty(call, call.key()).size());
    }

    private static void contains(Call call) {
        call.reply().integer(readOrEmpty(call, call.key()).contains(call.arg(2)));
    }

    private static void containsEach(Call call) {
        SetValue set = readOrEmpty(call, call.key());
        Reply reply = call.reply().array(call.count() - 2L);
        call.args(2).forEach(member -> reply.integer(set.contains(member)));
    }

    private static void sample(Call call) {
        Options.requireAtMost(call, 3);
        SampleRequest request = new SampleRequest(call, null);
        SetValue set = readOrEmpty(call, call.key());
        if (request.begin(set.size())) {
            set.sample(request.count(), call.random(), request::add);
        }
    }

    private static void scan(Call call) {
        ScanRequest.ofKey(call, SET, null, (set, cursor, request) -> set.scan(cursor, request.count(), request::offer));
    }
}
