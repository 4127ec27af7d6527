package dev.lapse.command.hash;

import static dev.lapse.engine.table.KeyUse.INSPECT;
import static dev.lapse.engine.table.KeyUse.READ;
import static dev.lapse.value.ValueType.HASH;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.SampleRequest;
import dev.lapse.command.ScanRequest;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.resp.Reply;
import dev.lapse.value.hash.HashValue;

/** Reads the fields of hashes. */
final class HashReadCommands {
    private HashReadCommands() {}

    static void declare(Family family) {
        family.reads("hget key field", "Returns a field's value.", HashReadCommands::get)
                .fast()
                .key(READ)
                .element(2);
        family.reads("hmget key field [field ...]", "Returns the values of fields.", HashReadCommands::getMany)
                .fast()
                .key(READ);
        family.reads("hexists key field", "Tells whether a field exists.", HashReadCommands::exists)
                .fast()
                .key(INSPECT)
                .element(2);
        family.reads("hstrlen key field", "Returns the length of a field's value.", HashReadCommands::valueLength)
                .fast()
                .key(INSPECT);
        family.reads(
                        "hlen key",
                        "Counts the live fields.",
                        call -> call.reply().integer(readOrEmpty(call).size()))
                .fast()
                .key(INSPECT);
        family.reads("hgetall key", "Returns every field with its value.", HashReadCommands::pairs)
                .key(READ);
        family.reads("hkeys key", "Returns the name of every field.", HashReadCommands::names)
                .key(READ);
        family.reads("hvals key", "Returns the value of every field.", HashReadCommands::values)
                .key(READ);
        family.reads("hrandfield key [count [WITHVALUES]]", "Returns random fields.", HashReadCommands::sample)
                .key(READ);
        family.reads(
                        "hscan key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
                        "Goes through the fields, some at a time.",
                        HashReadCommands::scan)
                .key(READ);
    }

    static HashValue readOrEmpty(Call call) {
        return call.db().readOrEmpty(call.key(), HASH);
    }

    private static void get(Call call) {
        call.reply().bulk(readOrEmpty(call).get(call.arg(2)));
    }

    private static void getMany(Call call) {
        HashValue hash = readOrEmpty(call);
        Reply reply = call.reply().array(call.count() - 2L);
        call.args(2).forEach(field -> reply.bulk(hash.get(field)));
    }

    private static void exists(Call call) {
        call.reply().integer(readOrEmpty(call).get(call.arg(2)) != null);
    }

    private static void valueLength(Call call) {
        Bytes value = readOrEmpty(call).get(call.arg(2));
        call.reply().integer(value == null ? 0 : value.length());
    }

    private static void pairs(Call call) {
        HashValue hash = readOrEmpty(call);
        Reply reply = call.reply().map(hash.size());
        hash.forEach((field, value) -> reply.bulk(field).bulk(value));
    }

    private static void names(Call call) {
        HashValue hash = readOrEmpty(call);
        Reply reply = call.reply().array(hash.size());
        hash.forEach((field, value) -> reply.bulk(field));
    }

    private static void values(Call call) {
        HashValue hash = readOrEmpty(call);
        Reply reply = call.reply().array(hash.size());
        hash.forEach((field, value) -> reply.bulk(value));
    }

    private static void sample(Call call) {
        SampleRequest request = new SampleRequest(call, "WITHVALUES");
        HashValue hash = readOrEmpty(call);
        if (request.begin(hash.size())) {
            hash.sample(request.count(), call.random(), (field, value) -> {
                request.add(field);
                if (request.isPaired()) {
                    call.reply().bulk(value);
                }
            });
        }
    }

    private static void scan(Call call) {
        ScanRequest.ofKey(
                call,
                HASH,
                "NOVALUES",
                (hash, cursor, request) -> hash.scan(cursor, request.count(), (field, value) -> {
                    if (request.offer(field) && !request.hasOwnOption()) {
                        request.add(value);
                    }
                }));
    }
}
