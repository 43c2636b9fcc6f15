# Three standing jobs on the examples. They need no network, and write to assay-report/ at the top of the checkout.
#   flow serve examples/watch.yaml --once    runs each now, and exits with 1 because svg-leaked holds a leak
#   flow serve examples/watch.yaml           runs them on their schedules
version: 1
jobs:
  - name: incoming-data
    paths: [svg-leaked/data]
    against: [auditor/house-exam.jsonl]
    cron: "*/15 * * * *"
    out: ../assay-report/incoming-data
    keep: 10
    # webhook: ${SLACK_WEBHOOK}

  - name: svg-submission
    manifest: svg/manifest.yaml
    policy: svg/policy.yaml
    cron: "30 2 * * *"
    timezone: Europe/Paris
    out: ../assay-report/svg-submission

  - name: clean-copy
    kind: clean
    paths: [svg-leaked/data]
    against: [auditor/house-exam.jsonl]
    cron: "@weekly"
    out: ../assay-report/clean-copy
    keep: 2
