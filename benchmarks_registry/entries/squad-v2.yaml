version: 1
name: squad-v2
title: SQuAD 2.0
hub:
  repo: rajpurkar/squad_v2
  revision: 3ffb306f725f7d2ce8394bc1873b24868140c412
  configs: [squad_v2]
splits:
  validation: {role: test, rows: 11873}
  train: {role: train, rows: 130319}
fields:
  question: [question]
  passage: [context]
  answer: [answers.text]
license: CC-BY-SA-4.0
gated: false
aliases: [squad2]
suites: [reading]
checked: false
unconfirmed: [gated]
