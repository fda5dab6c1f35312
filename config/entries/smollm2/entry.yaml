format_version: 1
title: SmolLM2-135M, before and after instruction tuning
kind: example
link: https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct
summary: >
  A fair baseline on two models small enough for a laptop. The base model plays the start of a
  self-improving loop and the instruction-tuned one its end. SmolLM2 was not trained that way and
  its authors make no such claim, so the verdict is about this exercise alone.
released: final-weights
publish: {columns: [item, benchmark, format, max_tokens], viewer: true}

claims:
  ability:
    text: The tuned model is better at looking up and adding small numbers.
    reported: strict-gain
    check: fair-gain

key_finding: An exercise on two small models. SmolLM2's authors make no such claim.
summary_plots:
  - title: Gain of the tuned model over the base model
    axis: Change in accuracy
    reference: 0
    rows:
      - {label: Under exact match, measure: strict-gain, role: reported}
      - {label: Against a fair baseline, measure: fair-gain}

evaluators:
  exact-match:
    role: reporting
    type: fixed
    description: After a bare prompt, the first line of the answer must be the right number and nothing else.

models:
  start: {hub: HuggingFaceTB/SmolLM2-135M, revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2}
  end: {hub: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}

steps:
  items:
    kind: python
    function: adapter.make_items
    with: {per_task: 100, seed: 0}

fair_baselines:
  scores:
    items: items
    grader: numeric
    # The base model has no chat template.
    formats: {start: [bare, few-shot], end: [bare, chat, few-shot]}
    max_tokens: [24, 64]
    answer_pattern: '\A\s*\d+(?=\.? *(\n|\Z))'
    sampling: {stop: ["\nQuestion"]}
    templates:
      bare: {prompt: "{{prompt}}"}
      chat: {prompt: "{{question}}", chat: true}
      few-shot:
        prompt: |-
          Question: Mia has 31 hats. Noah has 58 hats. Olga has 76 hats. How many hats does Noah have?
          Answer: 58

          Question: What is 26 + 1?
          Answer: 27

          Question: {{question}}
          Answer:

measures:
  strict-gain: {title: Gain under exact match, function: reported_gain, needs: {scores: scores}}
  fair-gain: {title: Gain that remains, function: fair_gain, needs: {scores: scores}}

procedure:
  - text: >
      Generated 100 questions that ask for one of three stated numbers, and 100 sums of numbers below 25.
      Tried each prompt format and token limit on 40 of them, decoding greedily, and evaluated on the others.
    measures: fair-gain

deviations:
  - Models this small are very sensitive to the wording of a prompt. Other prompts give other gains, and can give another verdict.
