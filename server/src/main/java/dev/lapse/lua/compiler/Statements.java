package dev.lapse.lua.compiler;

import dev.lapse.lua.Instruction;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.Op;
import dev.lapse.lua.Prototype;
import dev.lapse.lua.compiler.Operand.Constant;
import dev.lapse.lua.compiler.Operand.Field;
import dev.lapse.lua.compiler.Operand.Local;
import dev.lapse.lua.compiler.Operand.Ready;
import dev.lapse.lua.compiler.Operand.Register;
import dev.lapse.lua.compiler.Operand.Several;
import dev.lapse.lua.compiler.Operand.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses the statements of one function. */
final class Statements {
    private static final Set<String> BLOCK_ENDS = Set.of("else", "elseif", "end", "until", Token.END);
    private static final LuaString SELF = LuaString.of("self");

    /** The name of the three locals in which a {@code for} keeps its state. */
    private static final LuaString HIDDEN = LuaString.of("(loop state)");

    private record Loop(int firstLocal, List<Instruction> breaks) {}

    private final Scope scope;
    private final Lexer lexer;
    private final Code code;
    private final Expressions expressions;
    private @Nullable Loop loop;

    private Statements(Scope scope) {
        this.scope = scope;
        lexer = scope.lexer;
        code = scope.code;
        expressions = new Expressions(scope);
    }

    static Prototype ofChunk(Lexer lexer) {
        Scope scope = new Scope(lexer, null, 0);
        new Statements(scope).sequence();
        lexer.expect(Token.END);
        return scope.finish();
    }

    /** Parses from the parameters on. */
    static Prototype ofFunction(Scope scope, boolean isMethod, int line) {
        if (isMethod) {
            scope.declareParameter(SELF);
        }
        Statements body = new Statements(scope);
        body.parameters();
        body.sequence();
        scope.lexer.expectClosing("end", "function", line);
        return scope.finish();
    }

    private void parameters() {
        lexer.expect("(");
        for (boolean more = !lexer.isAt(")"); more; more = lexer.skip(",")) {
            if (lexer.skip("...")) {
                scope.declareVarargs();
                break;
            }
            if (!lexer.isAt(Token.NAME)) {
                throw lexer.unexpected("<name> or '...' expected");
            }
            scope.declareParameter(lexer.name());
        }
        lexer.expect(")");
    }

    private void block() {
        int firstLocal = scope.locals();
        sequence();
        scope.endFrom(firstLocal);
    }

    private void sequence() {
        lexer.descend();
        for (boolean wasLast = false; !wasLast && !BLOCK_ENDS.contains(lexer.kind()); ) {
            wasLast = lexer.isAt("return") || lexer.isAt("break");
            statement();
            lexer.skip(";");
            code.freeFrom(scope.locals());
        }
        lexer.ascend();
    }

    private void statement() {
        int line = lexer.line();
        switch (lexer.kind()) {
            case "if" -> conditional(line);
            case "while" -> breakable(() -> whileLoop(line));
            case "repeat" -> breakable(() -> repeatLoop(line));
            case "for" -> breakable(() -> forLoop(line));
            case "do" -> {
                lexer.take();
                block();
                lexer.expectClosing("end", "do", line);
            }
            case "function" -> function(line);
            case "local" -> local();
            case "return" -> returnValues();
            case "break" -> breakOut();
            default -> callOrAssignment();
        }
    }

    /** Parses a condition, and returns the jump that is taken if it is false. */
    private Instruction condition() {
        return code.emit(Op.JUMP_UNLESS, code.ready(expressions.expression()));
    }

    private void conditional(int line) {
        List<Instruction> exits = new ArrayList<>();
        do {
            lexer.take();
            Instruction otherwise = condition();
            lexer.expect("then");
            block();
            if (lexer.isAt("elseif") || lexer.isAt("else")) {
                exits.add(code.jump());
            }
            code.land(otherwise);
        } while (lexer.isAt("elseif"));
        if (lexer.skip("else")) {
            block();
        }
        exits.forEach(code::land);
        lexer.expectClosing("end", "if", line);
    }

    private void breakable(Runnable parser) {
        Loop outer = loop;
        Loop inner = new Loop(scope.locals(), new ArrayList<>());
        loop = inner;
        lexer.take();
        parser.run();
        inner.breaks().forEach(code::land);
        loop = outer;
    }

    private void breakOut() {
        lexer.take();
        Loop innermost = loop;
        if (innermost == null) {
            throw lexer.unexpected("no loop to break");
        }
        scope.closeFrom(innermost.firstLocal());
        innermost.breaks().add(code.jump());
    }

    private void whileLoop(int line) {
        int start = code.here();
        Instruction exit = condition();
        lexer.expect("do");
        block();
        code.jump().c = start;
        lexer.expectClosing("end", "while", line);
        code.land(exit);
    }

    /** The condition sees the body's locals. */
    private void repeatLoop(int line) {
        int start = code.here();
        int firstLocal = scope.locals();
        sequence();
        lexer.expectClosing("until", "repeat", line);
        Ready done = code.ready(expressions.expression());
        scope.closeFrom(firstLocal);
        code.emit(Op.JUMP_UNLESS, done).c = start;
        scope.forgetFrom(firstLocal);
    }

    private void forLoop(int line) {
        int base = scope.locals();
        LuaString first = lexer.name();
        if (lexer.skip("=")) {
            countingLoop(base, first, line);
        } else if (lexer.isAt(",") || lexer.isAt("in")) {
            iteratorLoop(base, names(first));
        } else {
            throw lexer.unexpected("'=' or 'in' expected");
        }
        lexer.expectClosing("end", "for", line);
        scope.forgetFrom(base);
    }

    private void countingLoop(int base, LuaString counter, int line) {
        code.push(expressions.expression());
        lexer.expect(",");
        code.push(expressions.expression());
        code.push(lexer.skip(",") ? expressions.expression() : new Constant(1.0));
        lexer.expect("do");
        Instruction entry = code.emit(Op.START_COUNTING, base, 0, 0);
        int start = loopBody(List.of(counter));
        code.land(entry);
        code.emit(Op.COUNT, base, 0, start).line = line;
    }

    private void iteratorLoop(int base, List<LuaString> names) {
        lexer.expect("in");
        int line = lexer.line();
        code.pushExactly(base, 3, expressions.list());
        lexer.expect("do");
        Instruction entry = code.jump();
        int start = loopBody(names);
        code.land(entry);
        for (int i = 0; i < 3; i++) {
            code.push(new Register(base + i, false, null));
        }
        code.emit(Op.CALL, base + 3, 2, names.size()).line = line;
        code.emit(Op.ITERATE, base, 0, start).line = line;
    }

    /** Returns where the body starts. Each round has variables of its own. */
    private int loopBody(List<LuaString> variables) {
        List.of(HIDDEN, HIDDEN, HIDDEN).forEach(scope::declare);
        int start = code.here();
        int firstLocal = code.reserve(variables.size());
        variables.forEach(scope::declare);
        sequence();
        scope.endFrom(firstLocal);
        return start;
    }

    private List<LuaString> names(LuaString first) {
        List<LuaString> names = new ArrayList<>(List.of(first));
        while (lexer.skip(",")) {
            scope.requireRoomFor(names.size() + 1);
            names.add(lexer.name());
        }
        return names;
    }

    private void function(int line) {
        lexer.take();
        Variable target = scope.resolve(lexer.name());
        while (lexer.isAt(".")) {
            target = expressions.namedField(target);
        }
        boolean isMethod = lexer.isAt(":");
        if (isMethod) {
            target = expressions.namedField(target);
        }
        code.store(target, expressions.function(isMethod, line));
        code.instructions().get(code.here() - 1).line = line;
    }

    private void local() {
        lexer.take();
        if (lexer.skip("function")) {
            int register = code.reserve(1);
            scope.declare(lexer.name());
            code.load(expressions.function(false, lexer.line()), register);
            return;
        }
        List<LuaString> names = names(lexer.name());
        code.pushExactly(scope.locals(), names.size(), lexer.skip("=") ? Code.accumulating(expressions.list()) : null);
        names.forEach(scope::declare);
    }

    private void returnValues() {
        lexer.take();
        int base = code.firstFree();
        if (BLOCK_ENDS.contains(lexer.kind()) || lexer.isAt(";")) {
            code.emit(Op.RETURN, base, 0, 0);
            return;
        }
        Operand last = expressions.list();
        if (last instanceof Several call && call.instruction().op == Op.CALL && call.instruction().a == base) {
            call.instruction().op = Op.TAIL_CALL;
        }
        boolean open = code.pushAll(last);
        code.emit(Op.RETURN, base, code.firstFree() - base, 0).hasOpenList = open;
    }

    private void callOrAssignment() {
        Operand target = expressions.suffixed();
        if (target instanceof Several) {
            return;
        }
        List<Variable> targets = new ArrayList<>();
        while (lexer.isAt(",")) {
            targets.add(variable(target));
            lexer.descend();
            lexer.take();
            target = expressions.suffixed();
            if (target instanceof Local local) {
                targets.replaceAll(earlier -> safeFrom(local, earlier));
            }
        }
        targets.forEach(earlier -> lexer.ascend());
        targets.add(variable(target));
        lexer.expect("=");
        int base = code.firstFree();
        Operand last = expressions.expression();
        if (targets.size() == 1 && !lexer.isAt(",")) {
            code.store(targets.get(0), last);
            return;
        }
        if (lexer.skip(",")) {
            code.push(last);
            last = expressions.list();
        }
        code.pushExactly(base, targets.size(), last);
        for (int i = targets.size() - 1; i >= 0; i--) {
            code.store(targets.get(i), new Register(base + i, true, null));
        }
    }

    private Variable variable(Operand target) {
        if (target instanceof Variable variable) {
            return variable;
        }
        throw lexer.unexpected("syntax error");
    }

    /** In {@code t[i], i = a, b} the field is that of the old {@code i}. */
    private Variable safeFrom(Local assigned, Variable earlier) {
        if (earlier instanceof Field field) {
            return new Field(
                    safeFrom(assigned, field.table()),
                    field.key() instanceof Register key ? safeFrom(assigned, key) : field.key());
        }
        return earlier;
    }

    private Register safeFrom(Local assigned, Register used) {
        return used.index() == assigned.register() ? code.push(used) : used;
    }
}
