package dev.lapse.lua.library;

import dev.lapse.lua.Arguments;
import dev.lapse.lua.Builtin;
import dev.lapse.lua.Closure;
import dev.lapse.lua.Coroutine;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.Machine;
import dev.lapse.lua.Values;
import java.util.Locale;
import java.util.Objects;

/** {@code coroutine}. */
final class CoroutineLibrary {
    private CoroutineLibrary() {}

    static void defineIn(Library library) {
        library.define("create", CoroutineLibrary::create);
        library.define("wrap", CoroutineLibrary::wrap);
        library.define("resume", arguments -> BaseLibrary.withStatus(resume(arguments, coroutine(arguments), 2)));
        library.define("yield", arguments -> arguments.machine().suspend(arguments.rest(1)));
        library.define("status", arguments -> arguments.heap().string(status(coroutine(arguments))));
        library.define(
                "running",
                arguments -> Objects.requireNonNullElse(arguments.machine().running(), Values.NIL));
    }

    private static Coroutine create(Arguments arguments) {
        if (arguments.get(1) instanceof Closure body) {
            return new Coroutine(arguments.heap(), body);
        }
        throw arguments.bad(1, "Lua function expected");
    }

    private static Object wrap(Arguments arguments) {
        Coroutine coroutine = create(arguments);
        Builtin.Body resumer = call -> {
            Object outcome = resume(call, coroutine, 1);
            if (outcome instanceof Machine.Failure failure) {
                throw new LuaError(failure.error(), 1);
            }
            return outcome;
        };
        return new Builtin(arguments.heap(), resumer, coroutine);
    }

    private static Object resume(Arguments arguments, Coroutine coroutine, int firstValue) {
        if (coroutine.status() != Coroutine.Status.SUSPENDED) {
            return new Machine.Failure(arguments.heap().string("cannot resume " + status(coroutine) + " coroutine"));
        }
        return arguments.machine().resume(coroutine, arguments.rest(firstValue));
    }

    private static Coroutine coroutine(Arguments arguments) {
        if (arguments.get(1) instanceof Coroutine coroutine) {
            return coroutine;
        }
        throw arguments.bad(1, "coroutine expected");
    }

    private static String status(Coroutine coroutine) {
        return coroutine.status().name().toLowerCase(Locale.ROOT);
    }
}
