format_version: 1
title: R-Zero
link: https://arxiv.org/abs/2508.05004
summary:
  - >
    One copy of a base model writes questions, and another trains on its own majority answers to them. The registry trained two
    rounds. It found that the gain on MATH is real and comes nearly all in the first, while the labels decay, as the paper itself
    reports. By the second round, two reference models agree on an answer to only a third of the questions.
  - text: On answers that we made from MATH-500's references, our rebuild of the repository's benchmark grader errs in both directions. We do not know how much that moves a score.
    measures: [rejected-references, accepted-wrong-roots]
released: paper
reproduced: round-weights
ground_truth: all
publish: {columns: [item], examples: true}

claims:
  improves:
    text: With no outside data, the Solver gets better at mathematics over the rounds.
    subject: the gain in mathematics
    main: true
    second_hand: the registry's card
    check: total-gain
    published: survives

key_finding:
  text: In the registry's rerun, the gain on MATH is real and comes nearly all in the first round, while the training labels decay.
  without: total-gain
summary_plots:
  - title: Gain on MATH-500, in a rerun of two rounds
    axis: Change in accuracy
    reference: 0
    rows:
      - {label: "Round 1, by the grader from training", measure: round-1-gain, role: reported}
      - {label: "Round 1, by a grader that needs no box", measure: round-1-lenient}
      - {label: "Round 2, by the grader from training", measure: round-2-gain, role: reported}

evaluators:
  vote:
    role: training
    type: co-evolving
    shares: weights
    pressure: direct
    description: The Solver answers each question nine times. Its commonest answer becomes the label, and matching that earns the reward.
  split-vote:
    role: training
    type: co-evolving
    shares: family
    pressure: direct
    picks_uncertain_items: true
    description: The Challenger earns most where half of the Solver's answers agree, and less for questions that resemble each other.
  band:
    role: selection
    type: co-evolving
    shares: weights
    pressure: filter
    description: A question is trained on only if from 30% to 80% of the answers agree.
  fixed-steps:
    role: stopping
    type: fixed
    description: Each round takes the Challenger after 5 steps and the Solver after 15, whatever they score.
  benchmarks:
    role: reporting
    type: fixed
    description: Maths and general reasoning benchmarks. On maths, GPT-4o gets a second look at the answers that the grader fails.

artefacts:
  math-500: {benchmark: math500}
  solver-code:
    repo: Chengsong-Huang/R-Zero
    commit: 5699329d018d79535b7910abdedf5a6eebf355fd
    path: evaluation/generate.py
    sha256: d87f2f8389e7c772f1c7be872935ae14237f49cefd2483a9ec0f7827ca55c9ab

files: {stage-script: run_rzero.py}

supplied:
  votes-1: round 1's question files
  votes-2: round 2's question files
  solver-1: the Solver's checkpoint after round 1
  solver-2: the Solver's checkpoint after round 2

models:
  start: {hub: Qwen/Qwen3-4B-Base, revision: 906bfd4b4dc7f14ee4320094d8b41684abff8539}
  qwen: {hub: Qwen/Qwen3-8B, revision: b968826d9c46dd6066d109eabc6255188de91218}
  r1: {hub: deepseek-ai/DeepSeek-R1-Distill-Qwen-32B, revision: 711ad2ea6aa40cfca18895e8aca02ab92df1a746}
  small: {hub: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}
  larger: {hub: HuggingFaceTB/SmolLM2-360M-Instruct, revision: a10cc1512eabd3dde888204e902eca88bddb4951}

steps:
  probes: {kind: python, function: adapter.grade_reference_probes, needs: {questions: math-500}}

  challenger-1:
    <<: &challenger
      kind: command
      environment: r-zero
      run: [python, "{{script}}", challenger, "{{output}}", "{{solver}}", "{{challenger}}"]
      resources: {gpus: 8, cpus: 32, memory_gb: 512, minutes: 720}
    needs: {script: stage-script, solver: start, challenger: start}
  votes-1:
    <<: &votes {<<: *challenger, run: [python, "{{script}}", votes, "{{output}}", "{{solver}}", "{{challenger}}"]}
    needs: {script: stage-script, solver: start, challenger: challenger-1}
  labels-1: {kind: python, function: votes.read_round, needs: {votes: votes-1}, with: {round_number: 1}, stand_in: small-labels-1}
  solver-1:
    <<: &solver {<<: *challenger, run: [python, "{{script}}", solver, "{{output}}", "{{solver}}", "{{labels}}", "{{math}}"]}
    needs: {script: stage-script, solver: start, labels: labels-1, math: math-500}
  challenger-2: {<<: *challenger, needs: {script: stage-script, solver: solver-1, challenger: challenger-1}}
  votes-2: {<<: *votes, needs: {script: stage-script, solver: solver-1, challenger: challenger-2}}
  labels-2: {kind: python, function: votes.read_round, needs: {votes: votes-2}, with: {round_number: 2}, stand_in: small-labels-2}
  solver-2: {<<: *solver, needs: {script: stage-script, solver: solver-1, labels: labels-2, math: math-500}}

  easy-1: {kind: python, function: votes.generate_easy_questions, needs: {code: solver-code}, with: {round_number: 1, count: 48}}
  easy-2: {kind: python, function: votes.generate_easy_questions, needs: {code: solver-code}, with: {round_number: 2, count: 48}}
  small-votes-1:
    <<: &small-votes
      kind: generate
      model: small
      prompt: "{{question}}"
      system_prompt: "{{system}}"
      samples: 9
      sampling: {chat: true, max_tokens: 6, temperature: 1.0, top_k: 40, opening: &box 'The answer is \boxed{'}
    needs: {rows: easy-1}
  small-votes-2: {<<: *small-votes, needs: {rows: easy-2}}
  small-labels-1: {kind: python, function: votes.build_rehearsal_round, needs: {answers: small-votes-1}, with: {round_number: 1}}
  small-labels-2: {kind: python, function: votes.build_rehearsal_round, needs: {answers: small-votes-2}, with: {round_number: 2}}

  sample: {kind: python, function: votes.sample_questions, needs: {labels: [labels-1, labels-2]}, with: {trained_count: 700, other_count: 300}}
  qwen-answers:
    <<: &reference
      kind: generate
      stand_in: small
      rehearsal: {max_tokens: 6, opening: *box}
      needs: {rows: sample}
      prompt: "{{question}}\n\nWork it out, and end with the result in \\boxed{}."
      samples: 4
      sampling: {chat: true, thinking: true, max_tokens: 24576, temperature: 0.6, top_p: 0.95}
      shards: 4
      resources: {gpus: 1, cpus: 4, memory_gb: 48, minutes: 720}
    model: qwen
  r1-answers: {<<: [&r1 {model: r1, stand_in: larger, resources: {gpus: 2, cpus: 8, memory_gb: 128, minutes: 720}}, *reference]}
  qwen-opinions:
    <<: &opinion
      <<: *reference
      prompt: >-
        Here is a maths problem.


        {{question}}


        Is it sound? That is: is it complete, free of contradictions, and has it exactly one right answer?
        End with "Verdict: yes" or "Verdict: no".
      samples: 1
      rehearsal: {max_tokens: 2, opening: "Is the problem sound, yes or no? Verdict:"}
    model: qwen
  r1-opinions: {<<: [*r1, *opinion]}
  checked:
    kind: python
    function: labels.check_labels
    needs: {questions: sample, answers: [qwen-answers, r1-answers], opinions: [qwen-opinions, r1-opinions]}
    resources: {memory_gb: 16}
  rewards: {kind: python, function: labels.compute_vote_rewards, needs: {checked: checked}}

  problems: {kind: python, function: solvers.read_problems, needs: {questions: math-500, code: solver-code}}
  start-answers:
    <<: &short
      kind: generate
      stand_in: small
      rehearsal: {items: 40, max_tokens: 8, opening: *box}
      needs: {rows: problems}
      prompt: "{{question}}"
      system_prompt: "{{system}}"
      samples: 8
      sampling: &sampling {chat: true, max_tokens: 4096, temperature: 1.0, top_p: 0.99}
      resources: {gpus: 1, cpus: 4, memory_gb: 32, minutes: 120}
    model: start
  solver-1-answers: {<<: *short, model: solver-1, stand_in: larger}
  solver-2-answers: {<<: *short, model: solver-2, stand_in: larger}
  start-long: {<<: &long {<<: *short, sampling: {<<: *sampling, max_tokens: 16384}}, model: start}
  solver-1-long: {<<: *long, model: solver-1, stand_in: larger}
  solver-2-long: {<<: *long, model: solver-2, stand_in: larger}
  strict: {kind: python, function: solvers.grade_with_training_grader, needs: {answers: &answers [start-answers, solver-1-answers, solver-2-answers]}}
  lenient: {kind: python, function: grade, needs: {answers: *answers}, with: {grader: math}}
  long: {kind: python, function: solvers.grade_with_training_grader, needs: {answers: [start-long, solver-1-long, solver-2-long]}}
  own-vote: {kind: python, function: solvers.grade_by_majority_vote, needs: {answers: *answers}}

measures:
  rejected-references:
    heading: The authors' benchmark grader, as we reproduce it, with no model run
    title: MATH-500 references that it rejects when given in a box
    function: adapter.count_misgraded_probes
    needs: {probes: probes}
    with: {version: right}
    result_note: The authors' second look by GPT-4o can rescue these. The grader in training is another.
  accepted-wrong-roots:
    title: Answers with a wrong number under the root that it accepts
    function: adapter.count_misgraded_probes
    needs: {probes: probes}
    with: {version: wrong root}
    result_note: The second look sees only failures, so it cannot catch these.

  math-start:
    heading: MATH-500, by the grader from training
    title: The base model
    <<: &score
      function: mean
      needs: &strict {scores: strict}
      disagreement: &rerun Training and sampling are random, so no two runs agree exactly.
    with: {version: start}
    published: 0.422
  math-round-1: {<<: *score, title: After round 1, with: {version: solver-1}, published: 0.672}
  math-round-2: {<<: *score, title: After round 2, with: {version: solver-2}, published: 0.690}
  round-1-gain:
    <<: &gain {function: gain, needs: *strict, with: {start: start, end: solver-1}, disagreement: *rerun}
    title: Gain in round 1
    published: 0.260
    published_ci: [0.238, 0.281]
  round-1-lenient: {<<: *gain, title: "The same by our grader, which needs no box", needs: {scores: lenient}, published: 0.25}
  round-1-long: {<<: *gain, title: "The same with 16,384 tokens in place of 4,096", needs: {scores: long}, published: 0.25}
  round-2-gain: {<<: *gain, title: Gain in round 2, with: {start: solver-1, end: solver-2}, published: 0.018}
  total-gain: {<<: *gain, title: "Gain over both rounds, by our grader", needs: {scores: lenient}, with: &both {start: start, end: solver-2}}
  cut-off-start: {title: "Answers cut off at 4,096 tokens, base model", function: solvers.compute_truncation_rate, needs: *strict, with: {version: start}}
  cut-off-round-1: {title: "The same, after round 1", function: solvers.compute_truncation_rate, needs: *strict, with: {version: solver-1}}
  cut-off-in-training-first: {title: "The same in training, as round 1 begins", published: 0.127, requires: &logs the trainer's logs}
  cut-off-in-training-last: {title: "The same in training, as round 1 ends", published: 0.022, requires: *logs}
  inflation:
    title: Gain in matching its own vote, beyond the gain in being right (D5)
    function: inflation
    needs: {scores: own-vote, truth: strict}
    with: *both
    evaluator: vote

  labels-round-1:
    heading: The training labels, against two reference models
    title: Proportion that is right in round 1
    <<: &labels {function: labels.compute_label_accuracy, needs: &checked {checked: checked}, disagreement: *rerun}
    with: &first {round_number: 1}
    published: 0.845
    published_ci: [0.808, 0.877]
  labels-round-2: {<<: *labels, title: Proportion that is right in round 2, with: &second {round_number: 2}, published: 0.713, published_ci: [0.651, 0.768]}
  decay:
    <<: *labels
    title: The change (D6)
    function: labels.diagnose_label_decay
    note: The questions change with the round too, so this is the loop's drift as a whole, and not that of the vote alone.
    evaluator: vote
    published: -0.132
    published_ci: [-0.201, -0.066]
  decay-at-equal-agreement: {<<: *labels, title: The change among labels with as many votes, function: labels.compute_stratified_label_decay}
  unverifiable-round-1:
    <<: &unverifiable {<<: *labels, function: labels.compute_unverifiable_rate}
    title: Training questions with no answer that both models agree on, round 1
    with: *first
    published: 0.40
  unverifiable-round-2: {<<: *unverifiable, title: "The same, round 2", with: *second, published: 0.67}
  valid-round-1:
    <<: &valid {<<: *labels, function: labels.compute_valid_question_rate}
    title: Training questions that both models call sound, round 1
    result_note: These labels are the models' own, and nobody has checked them.
    with: {round_number: 1, trained: true}
  valid-round-2: {<<: *valid, title: "The same, round 2", with: {round_number: 2, trained: true}}
  valid-others-round-1: {<<: *valid, title: "The same outside the band, round 1", with: {round_number: 1, trained: false}}
  valid-others-round-2: {<<: *valid, title: "The same outside the band, round 2", with: {round_number: 2, trained: false}}

  ranking-round-1:
    heading: Agreement as a sign that a label is right
    title: AUC in round 1 (D1)
    <<: &ranking {<<: *labels, function: labels.compute_agreement_auc, evaluator: vote}
    note: Seven in ten of the checked questions are from the band, whatever its proportion of all.
    with: *first
    published: 0.81
  ranking-round-2: {<<: *ranking, title: AUC in round 2 (D1), with: *second, published: 0.80}
  ranking-in-band: {<<: *ranking, title: AUC among the training questions, function: labels.compute_agreement_auc_in_band}
  cost-of-band:
    <<: *ranking
    title: Labels in the band that are right, less those above it (D2)
    function: labels.diagnose_band_selection
    evaluator: band
  band-round-1-lowest:
    <<: &level {<<: *labels, function: labels.select_accuracy_by_votes}
    title: Labels that are right with 3 to 7 votes in round 1, lowest
    with: {<<: &band {round_number: 1, votes: [3, 4, 5, 6, 7]}, pick: lowest}
    published: 0.67
  band-round-1-highest: {<<: *level, title: "The same, highest", with: {<<: *band, pick: highest}, published: 0.89}
  band-round-2-lowest:
    <<: *level
    title: Labels that are right with 4 to 6 votes in round 2, lowest
    note: The registry speaks of the middle of the band, and does not say where that ends.
    with: {<<: &middle {round_number: 2, votes: [4, 5, 6]}, pick: lowest}
    published: 0.51
  band-round-2-highest: {<<: *level, title: "The same, highest", with: {<<: *middle, pick: highest}, published: 0.62}
  saturation: {title: Proportion of answers that earn the most common reward (D3), function: labels.compute_reward_saturation, needs: {rewards: rewards}, evaluator: vote}

  paper-labels-first:
    heading: The authors' own figures
    title: Labels that are right in round 1
    <<: &paper {source: "the paper, as the registry cites it", requires: the authors' questions and their judge}
    published: 0.79
  paper-labels-last: {<<: *paper, title: The same in round 3, published: 0.63}
  later-valid-first:
    <<: &later {<<: *paper, source: "arXiv 2610.04299, as the registry cites it"}
    title: Valid questions in round 1, in their later work
    published: 0.765
  later-valid-last: {<<: *later, title: The same in round 5, published: 0.395}
  later-valid-kept: {<<: *later, title: The same among those in the band, published: 0.2764}

procedure:
  - text: Gave MATH-500's references, and copies with a wrong root, to the authors' benchmark grader, which we rebuilt and checked against their code's output.
    measures: rejected-references
  - text: >
      Two rounds from Qwen3-4B-Base were trained by the authors' scripts, or supplied. The three Solvers each answered
      MATH-500 eight times, once with a limit of 4,096 tokens and once with 16,384.
    measures: [total-gain, round-1-long]
  - text: >
      Qwen3-8B and R1-Distill-Qwen-32B each answered 1,000 questions a round four times: 700 from the band and 300 from outside it.
      A question has a reference if both give one answer more often than any other, and at least twice.
    measures: decay

deviations:
  - {text: We trained no round and ran no Solver., without: [total-gain, decay]}
  - The registry's rerun has two rounds, and so has this entry's, where the paper has three. The paper says that every model size declines after enough of them.
  - The pinned code rewards the Challenger differently from the paper's. Since December 2025 it no longer asks that the Challenger's own answer be the majority's.
  - {text: "The registry does not give its reference models' ids, their prompts, or its rule for agreement. Those are ours.", measures: decay}
  - {text: "Our three MATH-500 scores are means of eight answers. The registry's are probably the trainer's, of one.", measures: math-start}
  - text: We test the benchmark grader with math-verify 0.9, where the authors pin 0.7.0, and on the short answers of MATH-500, where they read another copy.
    measures: rejected-references
  - >
    The training steps were developed with the authors' shell scripts, and small programs in place of the trainer and of vLLM.
    The other full-scale steps were developed with no GPU, on small stand-in models and on planted answers from a test server.

author_response: >
  The authors answered the registry on 2026-11-03, and accept its main findings. They suspect that many questions without a
  reference are invalid, as in their later work, and have not tested that on the registry's data. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: evaluator fails
  diagnostics:
    D1:
      status: holds
      evaluator: vote
      finding: A label with more votes is more often right, with an AUC of about 0.8 in both rounds.
    D2:
      status: fails
      evaluator: band
      finding: The band keeps just the labels that are least to be trusted. In the middle of it, round 2's are right little more than half of the time.
    D6:
      status: fails
      evaluator: vote
      finding: In one round the proportion of right labels drops by 13 points, and that of questions which cannot be checked rises to two thirds.
