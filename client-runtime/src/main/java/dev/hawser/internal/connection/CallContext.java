package dev.hawser.internal.connection;

import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.discovery.CatalogKeeper;
import dev.hawser.lifecycle.internal.CallRegister;

/** The parts of a connection that its calls work with. */
record CallContext(
    ServerScope scope,
    CallGate gate,
    CallRegister register,
    CatalogKeeper catalog,
    EventQueue events) {}
