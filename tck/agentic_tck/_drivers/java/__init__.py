"""A Java engine, reached with no code: cases become Java, which a runner compiles and boots."""
