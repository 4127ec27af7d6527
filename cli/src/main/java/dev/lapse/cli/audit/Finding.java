package dev.lapse.cli.audit;

/** A likely cause on one node or in one file, with what was seen that points to it. */
record Finding(Cause cause, String node, String evidence) {}
