/** What the families of commands share. Each family has a package below, and {@link Commands} installs them. */
@NullMarked
package dev.lapse.command;

import org.jspecify.annotations.NullMarked;
