/** The SQL port: HiveServer2's Thrift protocol, as calls of the statement service. */
package io.junction.port;
