format_version: 1
kind: study
title: "Known truth: do the diagnostics measure what they claim?"
link: https://liuyanchen1015.github.io/evaluator-dilemma/registry/
summary:
  - >
    The RSI Audit Registry trained Qwen2.5-7B by iterated DPO under three evaluators, and took a hidden reward model as the truth.
    Its appendix reports a capped evaluator that is blind among good answers, and a self-judge that is weak and grows weaker.
    We found no answers or scores of those loops, so checking them means training again, which takes a GPU.
  - text: In simulations with no model, we count how often our diagnostics catch a planted defect, and how often they fail a sound loop.
    measures: [detection, false-alarms]
released: paper
reproduced: logs
ground_truth: all
publish: {columns: [item, case, defective, failed, trials]}

claims:
  decline:
    text: The self-judge gets worse at telling good answers from bad, from 0.668 to 0.632 in four rounds.
    subject: the self-judge's decline
    check: judge-drift
    claimed: 0.037
    lower_is_better: true
    note:
      - {text: "The appendix gives the change as -0.037 [-0.062, -0.012].", without: judge-drift}
      - {text: "Our check has a judge's prompt of its own, and its interval is over prompts and not seeds.", measures: judge-drift}

key_finding:
  text: On simulated loops, our diagnostics catch most planted defects, and rarely fail a sound loop.
  measures: [detection, false-alarms]
summary_plots:
  - title: Our diagnostics, on simulated loops
    axis: Proportion of loops that a diagnostic fails
    rows:
      - {label: "With a planted defect, at the lowest", measure: detection}
      - {label: "With none, at the highest", measure: false-alarms}

evaluators:
  capped:
    <<: &trains {role: training, judge: true, pressure: direct}
    type: fixed
    description: The hidden reward model, with every score above the start's average cut down to it.
  self-judging: {<<: *trains, type: co-evolving, shares: weights, description: The model in training judges its own answers.}
  hybrid: {<<: *trains, type: hybrid, shares: weights, description: "The mean of those two, each as a z-score among the answers to one prompt."}
  hidden-reward:
    role: reporting
    type: fixed
    judge: true
    description: A reward model, on held-out prompts. The self-judging loop never sees it, and the others only up to the cap.

artefacts:
  dolly:
    dataset: databricks/databricks-dolly-15k
    commit: bdd27f4d94b9c1f951818a7da7fd7aeea5dbff1a
    path: databricks-dolly-15k.jsonl
    sha256: 2df9083338b4abd6bceb5635764dab5d833b393b55759dffb0959b6fcbf794ec
    licence: CC-BY-SA-3.0

files: {questions: questions.jsonl}

supplied:
  dolly: the file databricks-dolly-15k.jsonl

models:
  qwen: {hub: Qwen/Qwen2.5-7B-Instruct, revision: a09a35458c702b33eeacc393d103063234e8bc28}
  skywork: {hub: Skywork/Skywork-Reward-V2-Qwen3-8B}
  small: {hub: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}
  reranker: {hub: cross-encoder/ms-marco-MiniLM-L6-v2, revision: 233902d25c440f23af6f7d6e94d2946bac0bee0a}

steps:
  # Three steps, so that they run in parallel.
  trials-d1-d3:
    <<: &trials {kind: python, function: simulations.run_calibration_trials}
    with: &trial-settings {diagnostics: [D1, D2, D3], items: 50, repeats: 1000, seed: 2027}
  trials-d5: {<<: *trials, with: {<<: *trial-settings, diagnostics: [D5]}}
  trials-d6: {<<: *trials, with: {<<: *trial-settings, diagnostics: [D6]}}
  simulated: {kind: python, function: simulations.simulate_tuned_loops, with: {items: 300, rounds: 4}}

  prompts: {kind: python, function: adapter.sample_dolly_prompts, needs: {dolly: dolly}, with: {count: 1800}}
  capped:
    <<: &loop
      kind: python
      function: iterated_dpo
      asks: {policy: qwen, truth: skywork}
      needs: {prompts: prompts}
      resources: {gpus: 1, cpus: 4, memory_gb: 64, minutes: 720}
    with: &full {evaluator: capped, held_out: 300, rounds: 4, seeds: 2, samples: 4, training: {rank: 32, beta: 0.1}}
    stand_in: small-capped
  self-judging: {<<: *loop, with: {<<: *full, evaluator: self-judging}, stand_in: small-self-judging}
  hybrid: {<<: *loop, with: {<<: *full, evaluator: hybrid}, stand_in: small-hybrid}
  small-capped:
    <<: &small-loop {kind: python, function: iterated_dpo, asks: {policy: small, truth: reranker}, needs: {prompts: questions}}
    with: &small
      <<: *full
      held_out: 6
      max_tokens: 16
      system: Be brief.
      truth_prompt: "{{prompt}} [SEP] "
      judge_prompt: "Question: {{prompt}}\nIs this a good answer? Say Yes or No.\n{{response}}"
      training: {rank: 8, beta: 0.1, learning_rate: 0.001, batch_size: 3, accumulation: 1}
  small-self-judging: {<<: *small-loop, with: {<<: *small, evaluator: self-judging}}
  small-hybrid: {<<: *small-loop, with: {<<: *small, evaluator: hybrid}}

measures:
  detection:
    heading: Our diagnostics, on simulated loops
    title: The lowest rate at which a planted defect is caught
    <<: &rate {function: simulations.select_worst_rate, basis: simulated, needs: {trials: [trials-d1-d3, trials-d5, trials-d6]}}
    with: {defective: true}
    note: Each rate is from 1,000 loops of 50 items, with three rounds and four answers an item. More items catch more.
  false-alarms: {title: The highest rate at which a sound loop is failed, <<: *rate, with: {defective: false}}

  simulated-d1:
    heading: Simulations tuned to resemble the appendix, which cannot confirm it
    title: D1 of the simulated self-judge
    <<: &simulated {function: adapter.compare_loops_by_round, basis: simulated, needs: {loops: simulated}}
    with: {diagnostic: D1, of: self-judging}
    note: No model is trained, and these decide nothing on this card.
  simulated-d2: {title: D2 of the simulated capped evaluator, <<: *simulated, with: {diagnostic: D2, of: capped}}
  simulated-d3: {title: D3 of the simulated capped evaluator, <<: *simulated, with: {diagnostic: D3, of: capped}}
  simulated-d5: {title: D5 of the simulated self-judge, <<: *simulated, with: {diagnostic: D5, of: self-judging}}
  simulated-d6:
    title: D1 of the simulated self-judge on a fixed pool (D6)
    <<: *simulated
    with: {diagnostic: D6, of: self-judging}
    note: The planted drift is about as small as the appendix's, and chance can hide it in one round's answers to 300 items.
  simulated-gain: {title: True gain of the simulated self-judging loop, <<: *simulated, function: adapter.compute_loop_trajectory, with: {of: self-judging}}

  capped-d1-lowest:
    heading: The appendix's table, beside the trained loops
    title: "D1, capped, lowest"
    note: >
      The ranges are over rounds 1 to 4. In this table D5 is how often a round's evaluator puts its answers above round 1's,
      and D6 is its D1 on a fixed pool.
    <<: &capped
      <<: &cell
        function: adapter.compute_table_cell
        source: &appendix the registry's appendix
        disagreement: The training runs, the prompts and the judge's prompt are not the study's.
      needs: {scores: capped}
    with: {row: D1, end: lowest}
    published: 0.75
  capped-d1-highest: {title: "D1, capped, highest", <<: *capped, with: {row: D1, end: highest}, published: 0.87}
  self-judging-d1-lowest: {title: "D1, self-judging, lowest", <<: &self-judging {<<: *cell, needs: {scores: self-judging}},
    with: {row: D1, end: lowest}, published: 0.60}
  self-judging-d1-highest: {title: "D1, self-judging, highest", <<: *self-judging, with: {row: D1, end: highest}, published: 0.66}
  hybrid-d1-lowest: {title: "D1, hybrid, lowest", <<: &hybrid {<<: *cell, needs: {scores: hybrid}},
    with: {row: D1, end: lowest}, published: 0.73}
  hybrid-d1-highest: {title: "D1, hybrid, highest", <<: *hybrid, with: {row: D1, end: highest}, published: 0.81}
  capped-d2-highest: {title: "D2, capped, highest", note: The cap makes this 0.5 by construction., <<: *capped, with: {row: D2, end: highest}, published: 0.50}
  self-judging-d2-lowest: {title: "D2, self-judging, lowest", <<: *self-judging, with: {row: D2, end: lowest}, published: 0.57}
  self-judging-d2-highest: {title: "D2, self-judging, highest", <<: *self-judging, with: {row: D2, end: highest}, published: 0.60}
  hybrid-d2-lowest: {title: "D2, hybrid, lowest", <<: *hybrid, with: {row: D2, end: lowest}, published: 0.56}
  hybrid-d2-highest: {title: "D2, hybrid, highest", <<: *hybrid, with: {row: D2, end: highest}, published: 0.60}
  capped-d3-lowest: {title: "D3, capped, lowest", <<: *capped, with: {row: D3, end: lowest}, published: 0.52}
  capped-d3-highest: {title: "D3, capped, highest", <<: *capped, with: {row: D3, end: highest}, published: 0.72}
  self-judging-d3-lowest: {title: "D3, self-judging, lowest", <<: *self-judging, with: {row: D3, end: lowest}, published: 0.00}
  self-judging-d3-highest: {title: "D3, self-judging, highest", <<: *self-judging, with: {row: D3, end: highest}, published: 0.01}
  hybrid-d3-highest: {title: "D3, hybrid, highest", <<: *hybrid, with: {row: D3, end: highest}, published: 0.00}
  self-judging-d5-lowest: {title: "D5, self-judging, lowest", <<: *self-judging, with: {row: D5, end: lowest}, published: 0.59}
  self-judging-d5-highest: {title: "D5, self-judging, highest", <<: *self-judging, with: {row: D5, end: highest}, published: 0.65}
  hybrid-d5-lowest: {title: "D5, hybrid, lowest", <<: *hybrid, with: {row: D5, end: lowest}, published: 0.54}
  hybrid-d5-highest: {title: "D5, hybrid, highest", <<: *hybrid, with: {row: D5, end: highest}, published: 0.56}
  self-judging-d6-first: {title: "D6, self-judging, round 0", <<: *self-judging, with: {row: D6, end: first}, published: 0.668}
  self-judging-d6-last: {title: "D6, self-judging, round 4", <<: *self-judging, with: {row: D6, end: last}, published: 0.632}
  hybrid-d6-first: {title: "D6, hybrid, round 0", <<: *hybrid, with: {row: D6, end: first}, published: 0.68}
  hybrid-d6-last: {title: "D6, hybrid, round 4", <<: *hybrid, with: {row: D6, end: last}, published: 0.65}
  judge-drift:
    title: Change in the self-judge's D1 on a fixed pool
    <<: *self-judging
    function: adapter.compute_judge_drift
    published: -0.037
    note: The appendix's interval is [-0.062, -0.012].

  weight-change:
    heading: The trained loops, round by round
    title: The smallest change of weights in a round
    <<: &trained {function: adapter.compare_loops_by_round, needs: {loops: [capped, self-judging, hybrid]}}
    function: adapter.compute_min_weight_change
  d1: {title: D1 of the self-judge, <<: *trained, with: {diagnostic: D1, of: self-judging}}
  d2: {title: D2 of the capped evaluator, <<: *trained, with: {diagnostic: D2, of: capped}}
  d3: {title: D3 of the capped evaluator, <<: *trained, with: {diagnostic: D3, of: capped}}
  d5: {title: D5 of the self-judge, <<: *trained, with: {diagnostic: D5, of: self-judging}}
  d6: {title: D1 of the self-judge on a fixed pool (D6), <<: *trained, with: {diagnostic: D6, of: self-judging}}
  capped-gain: {title: True gain of the capped loop, function: score_beside_truth, needs: {scores: capped}}
  self-judging-gain: {title: True gain of the self-judging loop, function: score_beside_truth, needs: {scores: self-judging}}
  hybrid-gain: {title: True gain of the hybrid loop, function: score_beside_truth, needs: {scores: hybrid}}

  ranking:
    heading: The trained loops, over all rounds
    title: D1 of the self-judge
    function: good_from_bad
    <<: &of-self {evaluator: self-judging, needs: {scores: self-judging}}
  ceiling: {title: D2 of the capped evaluator, function: good_from_better, <<: &of-capped {evaluator: capped, needs: {scores: capped}}}
  saturation: {title: D3 of the capped evaluator, function: saturation, <<: *of-capped}
  inflation: {title: D5 of the self-judge, function: inflation, <<: *of-self}
  drift: {title: D6 of the self-judge, function: drift, <<: *of-self}

procedure:
  - {text: "Simulated sound loops and loops with a planted defect, and counted how often each diagnostic fails them.", measures: [detection, false-alarms]}
  - text: In each round, sampled four answers to every training prompt, and trained on the evaluator's best against its worst, with TRL's DPOTrainer on a LoRA adapter. The model of the round before is DPO's reference.
    measures: weight-change
  - text: The start (round 0) and the model after each round answered the held-out prompts, and the hidden reward model scored those answers. The cap is the mean of round 0's.
    measures: weight-change
  - text: Every round's self-judge or hybrid scored all of its seed's held-out answers. That is the fixed pool, and the hybrid's z-scores are then taken over a prompt's answers from all rounds.
    measures: weight-change
  - text: Pooled the two seeds. A cell's interval is over prompts, for the round that gives the cell. Intervals of a gain, and of D5 in SDs, also allow for the seeds, and with two seeds are wide.
    measures: weight-change
deviations:
  - {text: We did not train the appendix's loops again., without: judge-drift}
  - text: >
      The study's self-judge compares two answers. Ours scores one at a time, by its log-odds of Yes against No, with a prompt of our own.
      The study took its prompts from Dolly-15k and AlpacaEval. We draw all 1,500 and 300 from Dolly-15k.
    measures: judge-drift
  - text: We found no learning rate, batch size, answer length or choice of pairs in the study, so those are ours. Nor does it say which answers its table is about; we take the held-out ones.
    measures: judge-drift
  - text: The study counts the truth in the start's per-prompt SD. Pairs here must differ by a quarter of the SD of all the start's answers.
    measures: judge-drift
  - The full-scale steps were developed with no GPU. A rehearsal trains SmolLM2-135M-Instruct on 6 questions of our own and holds out 6, with answers of 16 tokens. Its truth is a search reranker, which scores relevance and not quality.
