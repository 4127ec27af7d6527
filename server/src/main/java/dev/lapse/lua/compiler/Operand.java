package dev.lapse.lua.compiler;

import dev.lapse.lua.Instruction;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.Origin;
import org.jspecify.annotations.Nullable;

/** An expression that has been parsed. Its last instruction waits until it is known how the value is used. */
sealed interface Operand {
    default @Nullable Origin origin() {
        return null;
    }

    /** One that an instruction can read as it is. */
    sealed interface Ready extends Operand {}

    /** One that can be assigned to. */
    sealed interface Variable extends Operand {}

    record Constant(Object value) implements Ready {}

    /** A value in a register. If that is temporary, it is free again once the value has been used. */
    record Register(int index, boolean temporary, @Nullable Origin origin) implements Ready {}

    record Local(int register, Origin origin) implements Variable {}

    record Captured(int upvalue, Origin origin) implements Variable {}

    record Global(LuaString name) implements Variable {
        @Override
        public Origin origin() {
            return new Origin("global", name);
        }
    }

    record Field(Register table, Ready key) implements Variable {
        @Override
        public Origin origin() {
            return new Origin(
                    "field",
                    key instanceof Constant constant && constant.value() instanceof LuaString name
                            ? name
                            : LuaString.of("?"));
        }
    }

    /** The result of an instruction that has no register for it yet. */
    record Result(Instruction instruction) implements Operand {}

    /** A call or {@code ...}, which has yet to be told how many values to give. The first has its register. */
    record Several(Instruction instruction) implements Operand {}
}
