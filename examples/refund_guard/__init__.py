"""RefundGuard: two agents that decide refunds, on SQLite through SQLAlchemy."""
