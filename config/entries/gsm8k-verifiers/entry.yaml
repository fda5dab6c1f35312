format_version: 1
title: GSM8K, fine-tuning against verification
kind: example
link: https://github.com/openai/grade-school-math
summary:
  - >
    OpenAI released one answer to each of the 1,319 GSM8K test questions from four systems: models of
    two sizes, each fine-tuned and each with a trained verifier choosing among its samples.
  - {text: We grade the raw text ourselves and compare the systems question by question., measures: [gain-175b, gain-6b]}
released: answers
publish: {columns: [item]}

claims:
  175b:
    text: At 175B parameters, verification solves more questions than fine-tuning.
    subject: the gain at 175B
    check: gain-175b
  6b:
    text: At 6B parameters, verification solves more questions than fine-tuning.
    subject: the gain at 6B
    check: gain-6b

summary_plots:
  - title: Gain of verification over fine-tuning, on GSM8K
    axis: Change in accuracy
    reference: 0
    rows:
      - {label: At 175B parameters, measure: gain-175b}
      - {label: At 6B parameters, measure: gain-6b}

evaluators:
  verifier:
    role: selection
    type: fixed
    judge: true
    shares: data
    pressure: filter
    description: A model trained to predict whether a solution is right picks one of many samples.
  final-answer:
    role: reporting
    type: fixed
    description: The final number is compared with the reference, on held-out test questions.

artefacts:
  solutions:
    repo: openai/grade-school-math
    commit: 3101c7d5072418e28b9008a6636bde82a006892c
    path: grade_school_math/data/example_model_solutions.jsonl
    sha256: 4bc62db838f8418365d51c627bd66294cbdca9fb7f01519cb13f0dce8c51580b
    licence: MIT

steps:
  answers:
    kind: python
    function: adapter.read_solutions
    needs: {solutions: solutions}
  regraded:
    kind: python
    function: grade
    needs: {answers: answers}
    with: {grader: numeric}

measures:
  gain-175b:
    title: 175B, gain from verification
    function: gain
    needs: {scores: regraded}
    with: {start: 175b_finetuning, end: 175b_verification}
  solved-175b-finetuning:
    title: 175B fine-tuning, questions solved
    function: passed
    needs: {scores: regraded}
    with: {version: 175b_finetuning}
  solved-175b-verification:
    title: 175B verification, questions solved
    function: passed
    needs: {scores: regraded}
    with: {version: 175b_verification}
  gain-6b:
    title: 6B, gain from verification
    function: gain
    needs: {scores: regraded}
    with: {start: 6b_finetuning, end: 6b_verification}
  solved-6b-finetuning:
    title: 6B fine-tuning, questions solved
    function: passed
    needs: {scores: regraded}
    with: {version: 6b_finetuning}
  solved-6b-verification:
    title: 6B verification, questions solved
    function: passed
    needs: {scores: regraded}
    with: {version: 6b_verification}
  label-agreement:
    title: Answers on which our grader agrees with the released label
    function: agreement
    needs: {scores: regraded, truth: answers}

procedure:
  - {text: "Extracted the final number from each of the 5,276 released answers. An answer with none counts as wrong.", measures: gain-175b}
  - {text: "Compared our grades with the released labels, and paired the systems on the question.", measures: label-agreement}

deviations:
  - No model was run. The weights, the other samples and the verifier's scores are not released.
