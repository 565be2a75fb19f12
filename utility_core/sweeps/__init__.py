"""Many releases on one chart. `run` measures the candidates, `points` places them, and `choice` picks one."""
