/** How the tools reach a Redis, Valkey or Lapse server of any version. */
@NullMarked
package dev.lapse.cli.remote;

import org.jspecify.annotations.NullMarked;
