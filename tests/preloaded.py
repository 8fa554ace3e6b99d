"""What the forks of `forked_pytest` find imported already."""

import gc

import agentic_ref  # noqa: F401
import agentic_tck._drivers.description
import agentic_tck._plugin.activation
import agentic_tck._plugin.startup
import agentic_tck._report.files  # noqa: F401
import forked_pytest  # noqa: F401
from agentic_tck._catalogue import SUITES
from agentic_tck._checking.registry import checks_of

checks_of(SUITES)
gc.freeze()  # or each fork's collections would walk, and so copy, all of this
