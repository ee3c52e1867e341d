/**
 * The SQL port's socket: TLS, SASL PLAIN and frames, with a bound on all that a client can take.
 */
package io.junction.port.wire;
