version: 1
name: piqa
title: PIQA
hub:
  repo: ybisk/piqa
  revision: 2e8ac2dffd59bac8c3c6714948f4c551a0848bb0
  configs: [plain_text]
splits:
  validation: {role: test, rows: 1838}
  test: {role: test, rows: 3084}
  train: {role: train, rows: 16113}
fields:
  question: [goal]
  choices: [sol1, sol2]
  answer: [label]
  first_choice: 0
gated: false
mirrors:
  - {repo: baber/piqa}
suites: [commonsense]
checked: false
unconfirmed: [gated]
note: The data files are hosted off the Hub, so expect to import a local copy.
