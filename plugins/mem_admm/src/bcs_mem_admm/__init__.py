"""Maximum entropy with a default model."""
