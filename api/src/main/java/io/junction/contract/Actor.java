package io.junction.contract;

/** Who acts: a user or service of one workspace. */
public record Actor(String workspace, String principal) {}
