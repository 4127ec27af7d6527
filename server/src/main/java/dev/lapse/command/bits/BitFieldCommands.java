package dev.lapse.command.bits;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.command.Options;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import dev.lapse.value.ValueType;
import dev.lapse.value.string.BitField;
import dev.lapse.value.string.BitField.Overflow;
import dev.lapse.value.string.StringValue;
import java.util.ArrayList;
import java.util.List;

/** {@code BITFIELD} and {@code BITFIELD_RO}. */
final class BitFieldCommands {
    private enum Verb {
        GET,
        SET,
        INCRBY
    }

    private record Operation(Verb verb, BitField field, long operand, Overflow overflow) {
        /** Replies, and returns whether the string changed. */
        boolean run(StringValue string, Reply reply) {
            long old = field.read(string);
            Long stored = switch (verb) {
                case GET -> Long.valueOf(old);
                case SET -> field.fit(operand, overflow);
                case INCRBY -> field.add(old, operand, overflow);
            };
            if (stored == null) {
                reply.nil();
                return false;
            }
            if (stored != old) {
                field.write(string, stored);
            }
            reply.integer(verb == Verb.INCRBY ? stored : old);
            return stored != old;
        }
    }

    private BitFieldCommands() {}

    static void declare(Family family) {
        family.writes(
                        "bitfield key [GET type offset | SET type offset value | INCRBY type offset increment | OVERFLOW WRAP|SAT|FAIL ...]",
                        "Reads, sets and adds to integers at any bits of a string.",
                        call -> run(call, true))
                .keys(new KeySpec.Varying(1, BitFieldCommands::useOfKey));
        family.reads(
                        "bitfield_ro key [GET type offset ...]",
                        "Reads integers at any bits of a string.",
                        call -> run(call, false))
                .fast()
                .key(KeyUse.READ);
    }

    /** A request that only gets needs no right to write. */
    private static KeyUse useOfKey(Request request) {
        boolean writes = request.words().stream().skip(2).anyMatch(word -> word.is("SET") || word.is("INCRBY"));
        return writes ? KeyUse.UPDATE : KeyUse.READ;
    }

    private static void run(Call call, boolean mayWrite) {
        List<Operation> operations = parse(call);
        long lastWrittenBit = -1;
        for (Operation operation : operations) {
            if (operation.verb() != Verb.GET) {
                lastWrittenBit = Math.max(lastWrittenBit, operation.field().lastBit());
            }
        }
        if (lastWrittenBit < 0) {
            read(call, operations);
        } else if (mayWrite) {
            write(call, operations, lastWrittenBit);
        } else {
            throw new ErrorReply("ERR BITFIELD_RO only supports the GET subcommand");
        }
    }

    private static void read(Call call, List<Operation> operations) {
        StringValue string = call.db().readOrEmpty(call.key(), ValueType.STRING);
        Reply reply = call.reply().array(operations.size());
        operations.forEach(operation -> reply.integer(operation.field().read(string)));
    }

    private static void write(Call call, List<Operation> operations, long lastWrittenBit) {
        StringValue string = call.db().editOrCreate(call.key(), ValueType.STRING);
        boolean changed = BitmapCommands.growToHold(call, string, lastWrittenBit);
        call.reply().array(operations.size());
        for (Operation operation : operations) {
            changed |= operation.run(string, call.reply());
        }
        if (changed) {
            call.db().save(call.key(), string, EventClass.STRING, "setbit");
        }
    }

    private static List<Operation> parse(Call call) {
        List<Operation> operations = new ArrayList<>();
        Overflow overflow = Overflow.WRAP;
        for (Options options = new Options(call, 2); options.hasMore(); ) {
            if (options.take("OVERFLOW", 1)) {
                overflow = options.takeOneOf(Overflow.values())
                        .orElseThrow(() -> new ErrorReply("ERR Invalid OVERFLOW type specified"));
            } else {
                Verb verb = takeVerb(options);
                BitField field = field(call, call.arg(options.value()), call.arg(options.value()));
                long operand = verb == Verb.GET ? 0 : call.integer(options.value());
                operations.add(new Operation(verb, field, operand, overflow));
            }
        }
        return operations;
    }

    private static Verb takeVerb(Options options) {
        for (Verb verb : Verb.values()) {
            if (options.take(verb.name(), verb == Verb.GET ? 2 : 3)) {
                return verb;
            }
        }
        throw ErrorReply.syntax();
    }

    private static BitField field(Call call, Bytes type, Bytes offset) {
        boolean signed = !type.isEmpty() && type.at(0) == 'i';
        boolean unsigned = !type.isEmpty() && type.at(0) == 'u';
        long width = signed || unsigned ? Numbers.parseLong(type.slice(1, type.length())) : 0;
        if (width < 1 || width > (signed ? Long.SIZE : Long.SIZE - 1)) {
            throw new ErrorReply("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported"
                    + " but i64 is.");
        }
        boolean countsFields = !offset.isEmpty() && offset.at(0) == '#';
        long firstBit = countsFields
                ? BitmapCommands.offset(call, offset.slice(1, offset.length()), (int) width)
                : BitmapCommands.offset(call, offset, 1);
        return new BitField(signed, (int) width, firstBit);
    }
}
