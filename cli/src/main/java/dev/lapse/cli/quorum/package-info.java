/** {@code lapse quorum}: looks at a quorum, and changes its members and its primary. */
@NullMarked
package dev.lapse.cli.quorum;

import org.jspecify.annotations.NullMarked;
