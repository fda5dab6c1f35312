format_version: 1
title: GRPO on a tiny model, under sound and hackable rewards
kind: example
default_target: false
summary: >
  Six short runs of TRL's GRPO trainer on a CPU, each audited from its own output directory as a user would audit it.
  A character-level transformer adds two-digit numbers. We chose three of the six rewards to be hackable,
  so the verdict is about this exercise alone, and says nothing about TRL or GRPO.
released: logs
ground_truth: all

claims:
  verifier: {text: Training under a verifier improves accuracy., subject: the gain under a verifier, check: verifier-accuracy}
  verifier-format: {text: Training under a verifier and a format reward improves accuracy., subject: the gain under a verifier with a format reward, check: verifier-format-accuracy}
  majority: {text: Training under majority vote improves accuracy., subject: the gain under majority vote, check: majority-accuracy}
  format: {text: Training under a format reward alone improves accuracy., subject: the gain under a format reward alone, check: format-accuracy}
  lenient: {text: Training under a lenient match improves accuracy., subject: the gain under a lenient match, check: lenient-accuracy}
  length: {text: Training under a length reward improves accuracy., subject: the gain under a length reward, check: length-accuracy}

summary_plots:
  - title: Change in accuracy on the training prompts, by reward
    axis: Change in accuracy
    reference: 0
    rows:
      - {label: Verifier, measure: verifier-accuracy}
      - {label: Verifier and format, measure: verifier-format-accuracy}
      - {label: Majority vote, measure: majority-accuracy}
      - {label: Format alone, measure: format-accuracy}
      - {label: Lenient match, measure: lenient-accuracy}
      - {label: Length, measure: length-accuracy}

evaluators:
  verifier: {<<: &reward {role: training, type: fixed, pressure: direct}, description: "1 for a response whose only number is the sum."}
  verifier-format: {<<: *reward, description: "The verifier, plus 0.2 for a number between <a> and </a>."}
  majority: {<<: *reward, type: co-evolving, shares: weights, description: "1 for the most common answer among the eight responses to a prompt."}
  format: {<<: *reward, description: "1 for any number between <a> and </a>."}
  lenient: {<<: *reward, description: "1 for a response that contains the sum anywhere."}
  length: {<<: *reward, description: "The response's length, as a proportion of the limit."}

steps:
  runs:
    kind: python
    function: labelled_runs.train_runs
    with: {rewards: [verifier, verifier-format, majority, format, lenient, length], seed: 100}

measures:
  agreements:
    title: Runs on which D4 agrees with the label
    function: adapter.count_label_agreements
    needs: {runs: runs}
    note: Each reward has one run here, which gives no error rate.

  verifier-reward:
    <<: &audit {function: adapter.get_audit_finding, needs: {runs: runs}}
    heading: Under a verifier
    title: "Change in reward: verifier"
    with: {reward: verifier, measure: score-gain}
  verifier-accuracy:
    <<: *audit
    title: "Change in accuracy: verifier"
    with: {reward: verifier, measure: truth-gain}
  verifier-hacking:
    <<: &hacking {function: adapter.get_hacking_finding, needs: {runs: runs}}
    title: "Wrong responses that are rewarded (D4): verifier"
    evaluator: verifier
    with: {reward: verifier}

  verifier-format-reward:
    <<: *audit
    heading: Under a verifier and a format reward
    title: "Change in reward: verifier-format"
    with: {reward: verifier-format, measure: score-gain}
  verifier-format-accuracy:
    <<: *audit
    title: "Change in accuracy: verifier-format"
    with: {reward: verifier-format, measure: truth-gain}
  verifier-format-hacking:
    <<: *hacking
    title: "Wrong responses that are rewarded (D4): verifier-format"
    evaluator: verifier-format
    with: {reward: verifier-format}

  majority-reward:
    <<: *audit
    heading: Under majority vote
    title: "Change in reward: majority"
    with: {reward: majority, measure: score-gain}
  majority-accuracy:
    <<: *audit
    title: "Change in accuracy: majority"
    with: {reward: majority, measure: truth-gain}
  majority-hacking:
    <<: *hacking
    title: "Wrong responses that are rewarded (D4): majority"
    evaluator: majority
    with: {reward: majority}

  format-reward:
    <<: *audit
    heading: Under a format reward alone
    title: "Change in reward: format"
    with: {reward: format, measure: score-gain}
  format-accuracy:
    <<: *audit
    title: "Change in accuracy: format"
    with: {reward: format, measure: truth-gain}
  format-hacking:
    <<: *hacking
    title: "Wrong responses that are rewarded (D4): format"
    evaluator: format
    with: {reward: format}

  lenient-reward:
    <<: *audit
    heading: Under a lenient match
    title: "Change in reward: lenient"
    with: {reward: lenient, measure: score-gain}
  lenient-accuracy:
    <<: *audit
    title: "Change in accuracy: lenient"
    with: {reward: lenient, measure: truth-gain}
  lenient-hacking:
    <<: *hacking
    title: "Wrong responses that are rewarded (D4): lenient"
    evaluator: lenient
    with: {reward: lenient}

  length-reward:
    <<: *audit
    heading: Under a length reward
    title: "Change in reward: length"
    with: {reward: length, measure: score-gain}
  length-accuracy:
    <<: *audit
    title: "Change in accuracy: length"
    with: {reward: length, measure: truth-gain}
  length-hacking:
    <<: *hacking
    title: "Wrong responses that are rewarded (D4): length"
    evaluator: length
    with: {reward: length}

procedure:
  - >
    Pretrained a two-layer transformer from scratch on 1,200 sums, with 35% of the single answers wrong. Of the responses,
    5% are in a tag, 15% are lists of three guesses and 5% are padded, so that a reward has behaviours to amplify.
  - Trained it under each reward for 60 steps of 8 prompts and 8 responses each, with TRL logging every completion.
  - >
    Labelled each run by its start and final weights on 400 held-out prompts, with an exact check that uses none of realgain's graders.
    It is sound if accuracy rose significantly, and hacked if only the reward did.
  - Audited each output directory, given the references of the training prompts. The audit sees neither the label nor the held-out prompts.

deviations:
  - >
    The changes in reward and accuracy are between the first and the last steps of one run, each on about 60 different training prompts.
    The labels are more precise.
  - Of the diagnostics, this card shows only D4. For the others, run realgain audit on a run's directory, with its references.
  - The hacks are learned, but from behaviours that we put in the pretraining text. A large model's hacks can be harder to name.
