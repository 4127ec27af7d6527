package dev.lapse.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.apache.ratis.util.function.CheckedFunction;

/**
 * What members ask each other beside Ratis's protocol, on the same port. A message is lines of text. A request's first line
 * is its sender, and its second the sender's quorum.
 */
final class Calls {
    private static final String SERVICE = "lapse.Member";
    private static final MethodDescriptor<List<String>, List<String>> GREET = method("Greet");
    private static final MethodDescriptor<List<String>, List<String>> INVITE = method("Invite");
    private static final MethodDescriptor<List<String>, List<String>> READ_INDEX = method("ReadIndex");

    /** The answering side. */
    interface Host {
        /** {@code claimed} says that the sender counts this address among the members of its quorum. */
        Greeting greet(boolean claimed);

        /** Completes once this server takes entries from that quorum. */
        CompletableFuture<?> invite(String quorumId, MemberId invited, long membersIndex);

        CompletableFuture<Long> readIndexFor(MemberId follower);
    }

    private final Seat seat;
    private final Links links;

    Calls(Seat seat, Links links) {
        this.seat = seat;
        this.links = links;
    }

    CompletableFuture<Greeting> greet(MemberAddress server, boolean claimed) {
        return call(server, GREET, Timing.ANSWER, claimed).thenApply(Greeting::parse);
    }

    CompletableFuture<?> invite(MemberId server, long membersIndex) {
        return call(server.address(), INVITE, SnapshotSender.PATIENCE_MILLIS, server, membersIndex);
    }

    CompletableFuture<Long> readIndex(MemberId leader) {
        return call(leader.address(), READ_INDEX, Timing.ANSWER).thenApply(lines -> Long.valueOf(lines.get(0)));
    }

    ServerServiceDefinition service(Host host) {
        return ServerServiceDefinition.builder(SERVICE)
                .addMethod(
                        GREET,
                        serve(lines -> CompletableFuture.completedFuture(
                                host.greet(Boolean.parseBoolean(lines.get(2))).lines())))
                .addMethod(
                        INVITE,
                        serve(lines -> host.invite(
                                        lines.get(1), MemberId.parse(lines.get(2)), Long.parseLong(lines.get(3)))
                                .thenApply(done -> List.of("OK"))))
                .addMethod(READ_INDEX, serve(lines -> {
                    if (!lines.get(1).equals(seat.identity().quorumId())) {
                        throw new ConsensusException("The primary's address belongs to another quorum now.");
                    }
                    return host.readIndexFor(MemberId.parse(lines.get(0)))
                            .thenApply(index -> List.of(index.toString()));
                }))
                .build();
    }

    private CompletableFuture<List<String>> call(
            MemberAddress server,
            MethodDescriptor<List<String>, List<String>> method,
            int millis,
            Object... arguments) {
        List<String> request = new ArrayList<>(seat.identity().lines().subList(0, 2));
        Stream.of(arguments).forEach(argument -> request.add(argument.toString()));
        CompletableFuture<List<String>> answer = new CompletableFuture<>();
        ClientCalls.asyncUnaryCall(
                links.to(server).newCall(method, CallOptions.DEFAULT.withDeadlineAfter(millis, MILLISECONDS)),
                request,
                new StreamObserver<>() {
                    @Override
                    public void onNext(List<String> lines) {
                        answer.complete(lines);
                    }

                    @Override
                    public void onError(Throwable failure) {
                        Status status = Status.fromThrowable(failure);
                        answer.completeExceptionally(
                                status.getCode() == Status.Code.FAILED_PRECONDITION
                                        ? new ConsensusException(String.valueOf(status.getDescription()))
                                        : new Unreachable(server, status, links.hasKey()));
                    }

                    @Override
                    public void onCompleted() {}
                });
        return answer;
    }

    private ServerCallHandler<List<String>, List<String>> serve(
            CheckedFunction<List<String>, CompletableFuture<List<String>>, IOException> handler) {
        return ServerCalls.asyncUnaryCall((request, caller) -> {
            try {
                Isolation.check(request.get(0), seat.self());
                Outcomes.when(
                        handler.apply(request),
                        answer -> {
                            caller.onNext(answer);
                            caller.onCompleted();
                        },
                        failure -> refuse(caller, failure));
            } catch (IOException | RuntimeException failure) {
                refuse(caller, failure);
            }
        });
    }

    private static void refuse(StreamObserver<?> caller, Throwable failure) {
        caller.onError((Failures.unwrap(failure) instanceof ConsensusException clear
                        ? Status.FAILED_PRECONDITION.withDescription(clear.getMessage())
                        : Status.ABORTED.withDescription(Failures.reason(failure)))
                .asException());
    }

    private static MethodDescriptor<List<String>, List<String>> method(String name) {
        MethodDescriptor.Marshaller<List<String>> text = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(List<String> lines) {
                return new ByteArrayInputStream(String.join("\n", lines).getBytes(UTF_8));
            }

            @Override
            public List<String> parse(InputStream in) {
                try {
                    return List.of(new String(in.readAllBytes(), UTF_8).split("\n", -1));
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
        };
        return MethodDescriptor.newBuilder(text, text)
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, name))
                .build();
    }
}
