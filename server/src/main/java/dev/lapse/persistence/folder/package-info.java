/** The files in the server's folder: their names, formats and locks, and which of them is the newest. */
@NullMarked
package dev.lapse.persistence.folder;

import org.jspecify.annotations.NullMarked;
