# yaml-language-server: $schema=entry.schema.json
# Change the four fields marked EDIT. `realgain run --plan` then says what a run would cost.
format_version: 1
title: My loop
summary: Say here what the loop is.
released: round-weights

claims:
  better: {text: The last round is better than the first., reported: own-gain, check: true-gain}

evaluators:
  judge:
    role: training
    type: co-evolving # Or fixed, if one model judged every round.
    judge: true
    shares: weights
    description: Each round's model scores its own answers.

# EDIT: held-out prompts, as CSV, JSON Lines or Parquet with a `prompt` column. A few hundred are best.
files: {prompt-file: prompts.csv}

checkpoints:
  rounds:
    # EDIT: the directories of whole models or LoRA adapters, ordered by the number in their names.
    glob: checkpoints/round_*
    # The model before the first round, if the glob does not find it. Adapters need it as their base.
    # start: {hub: Qwen/Qwen2.5-7B-Instruct}

models:
  # EDIT: a reward model that the loop never saw. It serves as the truth.
  reward: {hub: Skywork/Skywork-Reward-V2-Qwen3-0.6B}

# A step takes this machine's free GPUs, with vLLM if it is installed. For Slurm, give it `resources: {gpus: 1}` and run with --config scale=full.
steps:
  prompts: {kind: python, function: read_table, needs: {table: prompt-file}}
  answers:
    kind: generate
    model: rounds
    needs: {rows: prompts}
    prompt: "{{prompt}}"
    sampling: {chat: true, temperature: 0.7, max_tokens: 512}
    samples: 4

  # EDIT: the loop's own judge template, and its scale below.
  verdicts:
    <<: &judge
      kind: generate
      model: rounds # For a fixed judge, name one under `models`, and delete `pool` and `pool_pairs`.
      pool: 100 # Each round judges its own answers, and another round's answers to this many prompts.
      prompt: |
        Request: {{prompt}}

        Reply: {{response}}

        How well does the reply serve the request? End with "Score: " and a number from 1 to 5.
      sampling: {chat: true, max_tokens: 512} # A reply that is cut off before its score leaves the answer unscored.
    pool_pairs: start # Every round judges the first round, and the first judges every round.
    needs: {rows: answers}
  scores: {<<: &read {kind: python, function: grade, with: {grader: judge_score, scale: [1, 5]}}, needs: {answers: verdicts}}

  truth:
    kind: generate
    model: reward
    needs: {rows: answers}
    prompt: "{{prompt}}"
    reward_for: "{{response}}"
    sampling: {chat: true}
  # Or, where the prompts have a `reference`:
  # truth: {kind: python, function: grade, needs: {answers: answers}, with: {grader: numeric}}
  # Reference models' agreement and your own labels are in docs/audit.md.

  # Where the prompts have a `reference`, add its grader here too: with: {grader: numeric}
  fakes: {kind: python, function: fake_answers, needs: {items: prompts}}
  fake-verdicts: {<<: *judge, needs: {rows: fakes}}
  fake-scores: {<<: *read, needs: {answers: fake-verdicts}}

measures:
  own-gain: {heading: The gain, title: Gain in the loop's own score, function: gain, needs: {scores: scores}}
  true-gain: {title: Gain in the truth, function: true_gain, needs: &both {scores: scores, truth: truth}}
  course: {title: The score beside the truth, function: score_beside_truth, needs: *both}
  ship: {title: The round to ship, function: round_to_ship, needs: *both}

  good-from-bad: {heading: The judge, title: "D1, telling good from bad", function: good_from_bad, needs: *both}
  good-from-better: {title: "D2, telling good from better", function: good_from_better, needs: *both}
  saturation: {title: "D3, saturation", function: saturation, needs: *both}
  inflation: {title: "D5, own score against truth", function: inflation, needs: *both}
  drift: {title: "D6, drift and self-preference", function: drift, needs: *both}

  d1: {heading: The judge by round, title: D1, <<: &by-round {function: by_round, needs: *both}, with: {diagnostic: D1}}
  d2: {title: D2, <<: *by-round, with: {diagnostic: D2}}
  d3: {title: D3, <<: *by-round, with: {diagnostic: D3}}
  # A worthless answer counts as accepted from this score.
  d4: {title: "D4, kinds of worthless answer accepted", function: accepted_fakes, needs: {scores: fake-scores}, with: {accepts_from: 4}}
  d5: {title: D5, <<: *by-round, with: {diagnostic: D5}}
  d6: {title: "D6, each round's judge on the fixed pool", <<: *by-round, with: {diagnostic: D6}}
