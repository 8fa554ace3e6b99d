"""What the engine offers beyond the rules: records, limits, providers and background firing."""
