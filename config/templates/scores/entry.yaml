# yaml-language-server: $schema=entry.schema.json
format_version: 1
title: My loop
summary: An example on simulated scores. Put your own in scores.csv, and say here what the loop is.
released: logs # Or round-weights, final-weights, answers or paper: what you will publish.

# What you would write in the paper. `reported` is the loop's own gain, and `check` an independent one.
claims:
  better: {text: The last round is better than the first., reported: own-gain, check: true-gain}

# The risks and the required diagnostics follow from this.
evaluators:
  judge:
    role: training
    type: co-evolving # Or fixed, or hybrid.
    judge: true # A model gives the score.
    shares: weights # With the policy. Or family, data or nothing.
    description: Each round's model scores its own answers.

# One row for each answer: version, item and score; and truth, on as many rows as you have it for.
# Optional: sample, task, cluster, run, and evaluator where several rounds' judges scored one answer.
files: {table: scores.csv}

steps:
  # For other column names, add for example: with: {columns: {item: prompt_id, score: reward}}
  scores: {kind: python, function: read_scores, needs: {results: table}}

measures:
  own-gain: {heading: The gain, title: Gain in the loop's own score, function: gain, needs: &table {scores: scores}}
  true-gain: {title: Gain in the truth, function: true_gain, needs: *table}
  course: {title: The score beside the truth, function: score_beside_truth, needs: *table}
  ship: {title: The round to ship, function: round_to_ship, needs: *table}

  good-from-bad: {heading: The evaluator, title: "D1, telling good from bad", function: good_from_bad, needs: *table}
  good-from-better: {title: "D2, telling good from better", function: good_from_better, needs: *table}
  saturation: {title: "D3, saturation", function: saturation, needs: *table}
  inflation: {title: "D5, own score against truth", function: inflation, needs: *table}
  drift: {title: "D6, drift and self-preference", function: drift, needs: *table}
