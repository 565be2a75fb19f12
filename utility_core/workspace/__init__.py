"""All that one visitor has loaded, asked for and been given: inputs, requests, jobs and runs."""
