/** Geospatial commands, on sorted sets whose scores are geohashes. */
@NullMarked
package dev.lapse.command.geo;

import org.jspecify.annotations.NullMarked;
