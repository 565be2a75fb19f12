"""The public functions, a file each. Commands and pages call them too."""
