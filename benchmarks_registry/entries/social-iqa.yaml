version: 1
name: social-iqa
title: Social IQa
hub:
  repo: allenai/social_i_qa
splits:
  validation: {role: test, rows: 1954}
  train: {role: train, rows: 33410}
fields:
  question: [question]
  passage: [context]
  choices: [answerA, answerB, answerC]
  answer: [label]
  first_choice: 1
license: CC-BY-4.0
gated: false
aliases: [siqa]
mirrors:
  - {repo: lighteval/siqa}
suites: [commonsense]
checked: false
unconfirmed: [license, gated]
