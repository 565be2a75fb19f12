"""Prediction tasks, folds, models, engines and scores."""
