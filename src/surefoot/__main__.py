from surefoot.cli.app import main

raise SystemExit(main())
