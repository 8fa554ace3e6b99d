"""Database rows and numpy values as parameters."""

import json

import pytest

from agentic_ref._llm.parameters import as_json

numpy = pytest.importorskip("numpy")
sqlmodel = pytest.importorskip("sqlmodel")
orm = pytest.importorskip("sqlalchemy.orm")


class Crate(sqlmodel.SQLModel, table=True):
    id: int | None = sqlmodel.Field(default=None, primary_key=True)
    name: str


class Base(orm.MappedAsDataclass, orm.DeclarativeBase):
    pass


class Pallet(Base):
    __tablename__ = "pallet"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    name: orm.Mapped[str]


@pytest.mark.parametrize("table", [Crate, Pallet])
def test_a_row_is_loaded_or_refused(table):
    engine = sqlmodel.create_engine("sqlite://")
    table.__table__.create(engine)
    row, whole = table(id=1, name="tea"), '{"id":1,"name":"tea"}'
    with orm.Session(engine) as session:
        session.add(row)
        session.commit()
        assert as_json(row, 1) == whole
        session.expire(row, ["id"])
        assert as_json(row, 1) == whole
        assert not session.dirty
        assert as_json(session.execute(sqlmodel.select(table.id, table.name)).one(), 1) == whole
        session.commit()
    engine.dispose()
    with pytest.raises(ValueError, match=rf"1\[0\]\.id: a {table.__name__}.*Detached"):
        as_json([row], 1)


def test_numpy_values():
    for value, expected in [
        ({numpy.int64(1): numpy.int64(6)}, {"1": 6}),
        (numpy.array([[0.5, numpy.nan]]), [[0.5, None]]),
        (numpy.array(["2031-02-03"], "datetime64[ns]"), ["2031-02-03T00:00:00.000000000"]),
        (numpy.array([(1, True)], [("a", int), ("b", bool)]), [{"a": 1, "b": True}]),
    ]:
        assert json.loads(as_json(value, 1)) == expected
