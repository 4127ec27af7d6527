package dev.lapse.junit;

import dev.lapse.Lapse;
import dev.lapse.LapseGroup;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.lang.reflect.Constructor;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * Carries out {@link WithLapse}. Servers belong to the test or class that first asks for them, and are found again by
 * the element that has the annotation. It closes them itself, since JUnit 5 and 6 disagree on what a store closes.
 */
final class LapseExtension implements ParameterResolver, AfterEachCallback, AfterAllCallback {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(LapseExtension.class);

    /** An annotation, and the id of the test or class that it stands on. */
    private record Request(WithLapse wanted, String ownerId) {}

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Lapse.class || type == LapseGroup.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        if (parameter.getDeclaringExecutable() instanceof Constructor) {
            throw new ParameterResolutionException("A constructor cannot take Lapse's servers. Take them in a"
                    + " @BeforeEach method, or in a @BeforeAll method to share them between tests.");
        }
        Request request = nearestRequest(context);
        ExtensionContext.Store store = context.getStore(NAMESPACE);
        LapseGroup group = store.get(request, LapseGroup.class);
        if (group == null) {
            group = start(request.wanted());
            store.put(request, group);
            if (request.wanted().frozenClock()) {
                group.freezeClock();
            }
        }
        return parameter.getParameter().getType() == Lapse.class ? group.primary() : group;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeOwnedBy(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        closeOwnedBy(context);
    }

    /** Unlike a lookup, a removal does not reach the stores of the enclosing classes. */
    private static void closeOwnedBy(ExtensionContext context) {
        LapseGroup group = context.getStore(NAMESPACE).remove(nearestRequest(context), LapseGroup.class);
        if (group != null) {
            group.close();
        }
    }

    private static Request nearestRequest(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), WithLapse.class)
                .map(wanted -> new Request(wanted, context.getUniqueId()))
                .orElseGet(() -> nearestRequest(context.getParent().orElseThrow()));
    }

    private static LapseGroup start(WithLapse wanted) {
        Lapse.Builder builder = Lapse.builder().mode(wanted.mode());
        for (String line : wanted.settings()) {
            List<Bytes> words = Words.split(Bytes.of(line));
            if (words == null || words.isEmpty()) {
                throw new ParameterResolutionException("Not a line of redis.conf: " + line);
            }
            builder.set(
                    words.get(0).toString(),
                    words.stream().skip(1).map(Bytes::toString).toArray(String[]::new));
        }
        return builder.startGroup(wanted.replicas());
    }
}
