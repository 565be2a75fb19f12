"""One self-contained HTML file that can leave the building: no row, no cell, no small group."""
