"""`python <plugin folder>` is the `hermes-suite` script."""

from hermes_suite.script import main

raise SystemExit(main())
