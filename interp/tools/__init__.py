"""The `interp` command. Each command is a module or a package of its name. Nothing else imports this package."""
