"""Private. Results to Plotly figures."""
