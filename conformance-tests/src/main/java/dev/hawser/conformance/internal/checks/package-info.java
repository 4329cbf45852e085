/**
 * The checks: each is a static method with a {@link dev.hawser.conformance.internal.Rule}. No
 * promise to users.
 */
@NullMarked
package dev.hawser.conformance.internal.checks;

import org.jspecify.annotations.NullMarked;
