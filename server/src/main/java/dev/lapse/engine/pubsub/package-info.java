/** Subscriptions, and the delivery of messages. */
@NullMarked
package dev.lapse.engine.pubsub;

import org.jspecify.annotations.NullMarked;
