"""Steps for any columns, then at most one method. Start at `recipe.Recipe` and `make.follow`."""
