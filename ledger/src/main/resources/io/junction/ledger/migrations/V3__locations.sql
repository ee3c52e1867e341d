-- Remote signing asks, for every request to S3, which datasets have their location above its key,
-- and which creates its caller has staged.

CREATE INDEX datasets_location ON datasets (location);
CREATE INDEX datasets_staged_by ON datasets (workspace_id, created_by) WHERE state IN ('pending', 'creating');
