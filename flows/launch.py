"""Running a job as a Prefect flow run, with the work under way while Prefect starts."""

import os
import threading
from contextlib import ExitStack, closing, suppress
from importlib import import_module
from itertools import takewhile

from flows import server
from provenance.errors import UnavailableError
from provenance.jobs.staged import Staged


def _head_start(job: Staged) -> None:
    """Every stage before the report, which records the flow run. A failure is kept, and raised again by its task."""
    with suppress(Exception):
        for stage in takewhile(lambda stage: stage != "write_report", job.STAGES):
            job.run_stage(stage)


def check_reachable() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise UnavailableError(f"the Prefect server at {client.api_url} does not answer; start it, or use --direct")


def run_as_flow(job: Staged) -> None:
    server.turn_telemetry_off()
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "CRITICAL")
    with ExitStack() as stack:
        local = None if server.is_configured() else stack.enter_context(closing(server.LocalServer(temporary=True)))
        threading.Thread(target=_head_start, args=(job,), daemon=True).start()
        name = job.FLOW.replace("-", "_")
        flow = getattr(import_module(f"flows.{name}"), name)
        if local:
            local.wait()
        check_reachable()
        with import_module("flows.stages").handing_over(job):
            flow(**job.parameters())
