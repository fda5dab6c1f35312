# Every field of entry format 1. It must keep opening, so never edit it.
format_version: 1
title: Format 1
kind: study
summary: An invented system.
link: https://example.org/paper
released: final-weights
reproduced: logs
authors_checked: true
claims:
  gain: {text: It gains., check: gain, claimed: 0.1, kind: gain, lower_is_better: false, published: survives}
  other: {text: It gains again., check: gain, reported: quoted}
evaluators:
  judge: {role: training, type: hybrid, description: A judge., judge: true, shares: family, pressure: direct,
          policy_sees: score and feedback, picks_uncertain_items: true}
  test: {role: reporting, type: fixed, description: A test., reuses: judge, same_for_start_and_end: false}
artefacts:
  data: {repo: lab/system, commit: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, path: data.jsonl, licence: MIT,
         sha256: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}
files: {questions: questions.jsonl}
models:
  large: {hub: lab/large, revision: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, dtype: bfloat16}
  small: {hub: lab/small, revision: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
steps:
  items: {kind: python, function: adapter.items, needs: {questions: questions}, with: {count: 3}}
  answers:
    kind: generate
    model: large
    stand_in: small
    needs: {rows: [items]}
    prompt: "{{question}}"
    sampling: {chat: true, system: Be brief., max_tokens: 8, temperature: 0.7, top_p: 0.9, stop: ["\n"], choices: [A]}
    samples: 2
    seed: 1
    batch_size: 4
    resources: {cpus: 2, gpus: 1, memory_gb: 16, minutes: 30}
  graded: {kind: python, function: grade, needs: {answers: answers}, with: {grader: numeric}}
  harness: {kind: command, environment: theirs, needs: {data: data}, run: [python, run.py, "{{data}}", "{{output}}"]}
measures:
  gain: {title: Gain, function: gain, needs: {scores: graded}, with: {start: a, end: b}, evaluator: test,
         note: A note., published: 0.10, published_ci: [0.05, 0.15], source: a paper, disagreement: A reason.}
  quoted: {title: Quoted, published: 0.2, requires: a GPU}
procedure: [A step.]
deviations: [A deviation.]
author_response: None.
published:
  source: A registry
  date: 2026-11-03
  verdict: holds
  disagreement: A reason.
  diagnostics:
    D1: {status: fails, finding: A finding., evaluator: judge}
