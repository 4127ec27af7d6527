/** Users, their passwords and rights, and the record of what they were refused. */
@NullMarked
package dev.lapse.acl;

import org.jspecify.annotations.NullMarked;
