/** Phases, generations, fencing and the RPC ledger. Not a promise to users. */
@NullMarked
package dev.hawser.lifecycle.internal;

import org.jspecify.annotations.NullMarked;
