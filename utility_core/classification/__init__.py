"""Private. The classification protocol: configuration, folds, models, engines and metrics."""
