"""How large a study must be to detect a preference or a difference in ratings, and what it will cost.

A formula for the clustered test's variance finds the size. The real test is then run on simulated studies of
that size, which grows until they reach the power asked for.
"""

from regen_core.stats.planning.plan import plan_study
from regen_core.stats.planning.request import PlanRequest

__all__ = ["PlanRequest", "plan_study"]
