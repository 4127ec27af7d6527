/** The wire protocol: reading requests and writing RESP2 and RESP3. */
@NullMarked
package dev.lapse.resp;

import org.jspecify.annotations.NullMarked;
