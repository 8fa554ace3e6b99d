"""The example harness, with a new faulty engine for each case whose `source` is its number."""

from examples.harness import harness

from engines.faulty import FAULTS

observed = harness.observed
harness.observed = lambda request, _: observed(request, FAULTS[int(request["source"])].engine())
harness.serve("engines.plain:binding")
