/** The settings of a server: their descriptors and values, and the files and arguments that they come from. */
@NullMarked
package dev.lapse.config;

import org.jspecify.annotations.NullMarked;
