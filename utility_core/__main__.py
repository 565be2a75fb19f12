"""`python -m utility_core` is `utility-lens`."""

from utility_core.cli.main import main

raise SystemExit(main())
