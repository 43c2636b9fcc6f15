"""Manifests and policies: models, loading and count expressions."""
