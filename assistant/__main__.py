from assistant._cli.main import main

raise SystemExit(main())
