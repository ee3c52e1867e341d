package io.junction.engine;

import io.junction.contract.TemporaryView;
import java.util.List;

/**
 * A temporary view that the gate has admitted, with the namespace that it resolved it in.
 *
 * @param uses the temporary views that the gate found in its text, under their own spelling
 */
public record ExpandedView(TemporaryView view, String catalog, String schema, List<String> uses) {}
