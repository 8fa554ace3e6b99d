"""Python in this process. Each family of cases has a module with `observe` and `source_of`."""
