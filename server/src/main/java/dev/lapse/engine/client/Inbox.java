package dev.lapse.engine.client;

import dev.lapse.resp.RequestReader;

/** What a client has sent and the engine has yet to run. It only takes note: {@link Requests} runs it, in a turn. */
final class Inbox {
    final RequestReader input = new RequestReader();
    /** It is in line to be served. */
    boolean ready;
    /** Its input is being taken or run, so it is the one that asks for memory. */
    boolean attended;
    /** Nothing more will come, and the connection ends once what has come is answered. */
    boolean ended;
    /** The input ended in the middle of a request for which there was no memory. */
    boolean refused;
    /** The requests that have run since it last read its replies. That many bytes of replies may take their place. */
    long unansweredBytes;

    /** Its next request has been put off, and it will be woken. */
    boolean held;

    /** All that has ever come. */
    long receivedBytes;

    /** Where the running request ends in the input's buffer. */
    int requestEnd;

    /** The request after the running one is for the same command, and in the same batch. */
    boolean repeats;
}
