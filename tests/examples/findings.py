def having(report, status):
    """The kind and subject of each check with this status."""
    return {(check.kind, check.subject) for check in report.checks if check.status == status}


def assert_fails_for(report, *reasons):
    """These are contradicted, and nothing else is."""
    assert report.outcome == "fail"
    found = having(report, "contradicted")
    assert found == set(reasons), f"contradicted: {sorted(found)}"
