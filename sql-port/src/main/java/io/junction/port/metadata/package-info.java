/** The answers to JDBC's metadata calls. */
package io.junction.port.metadata;
