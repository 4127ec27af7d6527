package dev.lapse.lua.compiler;

import static dev.lapse.lua.compiler.Code.accumulating;
import static dev.lapse.lua.compiler.Code.blaming;

import dev.lapse.lua.Instruction;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.Op;
import dev.lapse.lua.Origin;
import dev.lapse.lua.Values;
import dev.lapse.lua.compiler.Operand.Constant;
import dev.lapse.lua.compiler.Operand.Field;
import dev.lapse.lua.compiler.Operand.Ready;
import dev.lapse.lua.compiler.Operand.Register;
import dev.lapse.lua.compiler.Operand.Result;
import dev.lapse.lua.compiler.Operand.Several;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the expressions of one function. */
final class Expressions {
    private static final int UNARY_PRECEDENCE = 7;
    private static final int ELEMENTS_PER_INSTRUCTION = 50;

    private record Binary(int op, int precedence) {}

    private final Scope scope;
    private final Lexer lexer;
    private final Code code;

    Expressions(Scope scope) {
        this.scope = scope;
        lexer = scope.lexer;
        code = scope.code;
    }

    Operand expression() {
        return bindingTighterThan(0);
    }

    /** Pushes all expressions of a list but the last, and returns that. */
    Operand list() {
        Operand last = expression();
        while (lexer.skip(",")) {
            code.push(last);
            last = expression();
        }
        return last;
    }

    private static @Nullable Binary binary(String token) {
        return switch (token) {
            case "or" -> new Binary(Op.JUMP_IF, 1);
            case "and" -> new Binary(Op.JUMP_UNLESS, 2);
            case "==" -> new Binary(Op.EQUAL, 3);
            case "~=" -> new Binary(Op.UNEQUAL, 3);
            case "<" -> new Binary(Op.LESS, 3);
            case "<=" -> new Binary(Op.AT_MOST, 3);
            case ">" -> new Binary(Op.GREATER, 3);
            case ">=" -> new Binary(Op.AT_LEAST, 3);
            case ".." -> new Binary(Op.CONCATENATE, 4);
            case "+" -> new Binary(Op.ADD, 5);
            case "-" -> new Binary(Op.SUBTRACT, 5);
            case "*" -> new Binary(Op.MULTIPLY, 6);
            case "/" -> new Binary(Op.DIVIDE, 6);
            case "%" -> new Binary(Op.MODULO, 6);
            case "^" -> new Binary(Op.POWER, 8);
            default -> null;
        };
    }

    private Operand bindingTighterThan(int precedence) {
        lexer.descend();
        Operand left = switch (lexer.kind()) {
            case "not" -> unary(Op.NOT);
            case "-" -> unary(Op.NEGATE);
            case "#" -> unary(Op.LENGTH);
            default -> simple();
        };
        for (Binary operator; (operator = binary(lexer.kind())) != null && operator.precedence() > precedence; ) {
            lexer.take();
            left = switch (operator.op()) {
                case Op.JUMP_IF, Op.JUMP_UNLESS -> shortCircuit(left, operator);
                case Op.CONCATENATE -> concatenation(left, operator);
                default -> operation(code.ready(accumulating(left)), operator);
            };
        }
        lexer.ascend();
        return left;
    }

    private Operand unary(int op) {
        lexer.take();
        Ready operand = code.ready(bindingTighterThan(UNARY_PRECEDENCE));
        if (op == Op.NEGATE && operand instanceof Constant constant && constant.value() instanceof Double number) {
            return new Constant(-number);
        }
        return new Result(blaming(code.emit(op, operand), operand));
    }

    private Operand operation(Ready left, Binary operator) {
        // Powers group from the right.
        int precedence = operator.precedence() - (operator.op() == Op.POWER ? 1 : 0);
        Ready right = code.ready(accumulating(bindingTighterThan(precedence)));
        return new Result(blaming(code.emitOperation(operator.op(), left, right), left, right));
    }

    private Operand shortCircuit(Operand left, Binary operator) {
        Instruction jump = code.emit(operator.op(), code.push(left));
        Register result = code.push(bindingTighterThan(operator.precedence()));
        code.land(jump);
        return new Register(result.index(), true, null);
    }

    private Operand concatenation(Operand first, Binary operator) {
        List<Register> pieces = new ArrayList<>(List.of(code.push(first)));
        do {
            pieces.add(code.push(bindingTighterThan(operator.precedence())));
        } while (lexer.skip(".."));
        int base = pieces.get(0).index();
        code.freeFrom(base);
        return new Result(blaming(code.emit(Op.CONCATENATE, 0, base, pieces.size()), pieces.toArray(Operand[]::new)));
    }

    private Operand simple() {
        return switch (lexer.kind()) {
            case Token.NUMBER, Token.STRING -> new Constant(lexer.take());
            case "nil" -> literal(Values.NIL);
            case "true" -> literal(true);
            case "false" -> literal(false);
            case "..." -> varargs();
            case "{" -> table();
            case "function" -> {
                lexer.take();
                yield function(false, lexer.line());
            }
            default -> suffixed();
        };
    }

    private Operand literal(Object value) {
        lexer.take();
        return new Constant(value);
    }

    private Operand varargs() {
        if (!scope.useVarargs()) {
            throw lexer.unexpected("cannot use '...' outside a vararg function");
        }
        lexer.take();
        return new Several(code.emit(Op.VARARGS, code.reserve(1), 0, 0));
    }

    /** Parses from the parameters on. */
    Operand function(boolean isMethod, int line) {
        Scope inner = new Scope(lexer, scope, line);
        return new Result(code.emit(Op.CLOSURE, new Constant(Statements.ofFunction(inner, isMethod, line))));
    }

    /** A name or parentheses, with any fields and calls after it. */
    Operand suffixed() {
        Operand operand = primary();
        while (true) {
            switch (lexer.kind()) {
                case "." -> operand = namedField(operand);
                case "[" -> operand = new Field(code.inRegister(operand), index());
                case ":" -> operand = methodCall(operand);
                case "(", "{", Token.STRING -> operand = call(code.push(operand));
                default -> {
                    return operand;
                }
            }
        }
    }

    private Operand primary() {
        if (lexer.isAt(Token.NAME)) {
            return scope.resolve(lexer.name());
        }
        int line = lexer.line();
        if (!lexer.skip("(")) {
            throw lexer.unexpected("unexpected symbol");
        }
        Operand inner = expression();
        lexer.expectClosing(")", "(", line);
        return inner instanceof Result ? inner : code.ready(inner);
    }

    /** Parses a dot or a colon, and a name. */
    Field namedField(Operand table) {
        Register register = code.inRegister(table);
        lexer.take();
        return new Field(register, new Constant(lexer.name()));
    }

    private Ready index() {
        lexer.take();
        Ready key = code.ready(expression());
        lexer.expect("]");
        return key;
    }

    private Operand methodCall(Operand receiver) {
        lexer.take();
        LuaString name = lexer.name();
        Ready self = code.ready(receiver);
        Instruction lookUp = blaming(code.emit(Op.GET_METHOD, self, new Constant(name)), self);
        lookUp.a = code.reserve(2);
        return call(new Register(lookUp.a, true, new Origin(Origin.METHOD, name)));
    }

    private Operand call(Register function) {
        int line = lexer.line();
        Operand last = switch (lexer.kind()) {
            case "(" -> argumentList(line);
            case "{" -> table();
            case Token.STRING -> new Constant(lexer.take());
            default -> throw lexer.unexpected("function arguments expected");
        };
        boolean open = last != null && code.pushAll(last);
        Instruction call = code.emit(Op.CALL, function.index(), code.firstFree() - function.index() - 1, 0);
        call.hasOpenList = open;
        call.line = line;
        code.freeFrom(function.index() + 1);
        return new Several(blaming(call, function));
    }

    private @Nullable Operand argumentList(int line) {
        if (line != lexer.lastLine()) {
            throw lexer.unexpected("ambiguous syntax (function call x new statement)");
        }
        lexer.take();
        Operand last = lexer.isAt(")") ? null : list();
        lexer.expectClosing(")", "(", line);
        return last;
    }

    private Operand table() {
        int line = lexer.line();
        Instruction creation = code.emit(Op.NEW_TABLE, code.reserve(1), 0, 0);
        Register table = new Register(creation.a, true, null);
        int stored = 0;
        Operand element = null;
        lexer.take();
        do {
            if (lexer.isAt("}")) {
                break;
            }
            if (element != null) {
                code.push(element);
                element = null;
            }
            if (code.firstFree() - table.index() > ELEMENTS_PER_INSTRUCTION) {
                stored = storeElements(table, stored, false);
            }
            if (lexer.isAt("[") || (lexer.isAt(Token.NAME) && lexer.isFollowedBy("="))) {
                field(table);
                creation.c++;
            } else {
                element = expression();
            }
        } while (lexer.skip(",") || lexer.skip(";"));
        lexer.expectClosing("}", "{", line);
        creation.b = roundedSize(storeElements(table, stored, element != null && code.pushAll(element)));
        creation.c = roundedSize(creation.c);
        return table;
    }

    private void field(Register table) {
        int firstFree = code.firstFree();
        Ready key = lexer.isAt("[") ? index() : new Constant(lexer.name());
        lexer.expect("=");
        code.store(new Field(table, key), expression());
        code.freeFrom(firstFree);
    }

    /** Moves the values after the table into it, and returns how many it has then, apart from those of an open list. */
    private int storeElements(Register table, int stored, boolean open) {
        int count = code.firstFree() - table.index() - 1;
        if (count > 0 || open) {
            code.emit(Op.SET_ELEMENTS, table.index(), count, stored).hasOpenList = open;
        }
        code.freeFrom(table.index() + 1);
        return stored + count;
    }

    /** Redis's Lua rounds a new table's sizes up to four bits, which shows in the length of one with holes. */
    private static int roundedSize(int size) {
        int unit = Math.max(1, Integer.highestOneBit(size) / 8);
        return (size + unit - 1) / unit * unit;
    }
}
