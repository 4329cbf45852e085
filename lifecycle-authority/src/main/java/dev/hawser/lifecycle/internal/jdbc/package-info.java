/** One JDBC store for SQLite and PostgreSQL. Not a promise to users. */
@NullMarked
package dev.hawser.lifecycle.internal.jdbc;

import org.jspecify.annotations.NullMarked;
