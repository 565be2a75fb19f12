"""The methods that make releases. Start at `make.make_release`."""
