"""How each method makes its table. These load only when one runs, so that listing the methods is quick."""
