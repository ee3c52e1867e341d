/** Results as the protocol has them: types, values and batches of rows. */
package io.junction.port.result;
