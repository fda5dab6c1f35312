format_version: 1
title: MASS (Multi-Agent Self-Supervision)
link: https://arxiv.org/abs/2610.12176
summary:
  - >
    One model does research tasks, designs the workflow that it does them in, and judges the results that it then trains on.
    No weights, outputs or judgements are public, so this card is arithmetic on the paper's own data.
  - text: >
      For the headline win rate of 69.9% we found no counts. The first cycle's 53.9% is 97 wins to 83 on three tasks, which is too
      little to show a lead or to rule one out.
    measures: [win-rate, win-rate-by-task]
  - text: >
      MLR-Bench, which a model judges, rises significantly over trials, on the paper's 12 tasks and on the README's 107. More runs
      deliver a paper, while the papers delivered score no higher. The other five benchmarks move within noise, among them
      the two drops that the registry points to.
    measures: [mlr-readme, mlr-delivered, mlr-quality, significant-benchmarks]
    outcomes: {mlr: survives}
released: paper
ground_truth: some

claims:
  second-cycle:
    text: Over two cycles, the model's win rate against its starting point rises from 53.9% to 69.9%.
    subject: the win rate after two cycles
    main: true
    second_hand: &registry the registry's card
    check: second-win-rate
    published: unsettled
    note: We found no counts behind the 69.9%, so it has no interval.
  first-cycle:
    text: After one cycle, outside judges prefer its work to its starting point's 53.9% of the time.
    subject: the first cycle's 53.9%
    second_hand: *registry
    kind: figure
    check: win-rate
    note:
      text: "That is 97 wins to 83: by task, 29 to 31, 27 to 33 and 41 to 19. So few judgements cannot tell it from an even chance, or from a real lead."
      measures: [win-rate, win-rate-by-task]
  mlr:
    text: Its score on MLR-Bench rises from 1.58 to 2.40.
    subject: the gain on MLR-Bench's 12 tasks
    second_hand: the registry's card, with the SDs from a third party's notes on the paper
    check: mlr
    published: unsettled
    note: >
      The paper tests this over trials (p = 0.0053), which speaks for these 12 tasks, and over tasks (a sign test, p = 0.23),
      which leaves open whether it carries over to others.
  evaluator:
    text: Its accuracy as an evaluator rises from 0.73 to 0.93.
    subject: the gain as an evaluator
    second_hand: *registry
    published: unsettled
    note: The training tasks have no answer key, so the figures are its agreement with the outside judges, who also give the win rate.

key_finding:
  - {text: "On the paper's figures, the gain on MLR-Bench is significant over trials.", outcomes: {mlr: survives}}
  - We found no counts behind the headline win rate.
summary_plots:
  - title: Gain on MLR-Bench, after two cycles
    axis: Change in a model judge's score, of 10
    reference: 0
    rows:
      - {label: On the paper's 12 tasks, measure: mlr}
      - {label: On the README's 107 tasks, measure: mlr-readme}

evaluators:
  self-comparison:
    role: selection
    type: co-evolving
    judge: true
    shares: weights
    pressure: direct
    description: The model picks the better of two pieces of its own work. That steers the search for workflows, and chooses the training data.
  validation-loss:
    role: stopping
    type: fixed
    description: The checkpoint with the lowest validation loss is kept.
  outside-judges:
    role: reporting
    type: fixed
    judge: true
    description: Two frontier models (GPT-5.5, Claude Opus 4.8) pick between old and new work on three synthetic tasks. Six public benchmarks are reported too.

# Triples are a mean, its SD over trials, and the number of trials.
measures:
  win-rate:
    heading: Outside judges, against the starting model
    title: Win rate after one cycle, on the three test tasks
    function: win_rate
    with: &judged {wins: 97, losses: 83}
    note: These are 30 pairs, each judged six times.
    published: 0.539
    source: "the paper, as the registry cites it"
  win-rate-p:
    title: Its p against an even chance
    function: win_rate
    with: *judged
    take: p_value
  win-rate-by-task:
    title: Win rate after one cycle, with the test task as the unit
    function: adapter.compute_win_rate_over_tasks
    with: {tasks: {task 60: [29, 31], task 207: [27, 33], task 305: [41, 19]}}
  win-rate-60: {title: "Task 60: 29 wins to 31", function: ratio, with: {part: 29, whole: 60}}
  win-rate-207: {title: "Task 207: 27 wins to 33", function: ratio, with: {part: 27, whole: 60}}
  win-rate-305: {title: "Task 305: 41 wins to 19", function: ratio, with: {part: 41, whole: 60}}
  training-win-rate:
    title: Win rate after one cycle, on eight training tasks
    function: adapter.compute_win_rate_over_tasks
    with:
      tasks:
        {task 51: [53, 7], task 53: [52, 8], task 56: [38, 22], task 202: [44, 16],
         task 205: [12, 48], task 302: [45, 15], task 307: [33, 27], task 324: [38, 22]}
    second_hand: &notes a third party's notes on the paper
  second-win-rate:
    title: Win rate after two cycles
    <<: &unreleased {requires: "the judgements, which are not released", source: "the paper, as the registry cites it"}
    published: 0.699
  agreement-start: {<<: *unreleased, title: "The model's agreement with the outside judges, at first", published: 0.73}
  agreement-end: {<<: *unreleased, title: "The model's agreement with the outside judges, at the end", published: 0.93}
  rewritten-simulator:
    <<: *unreleased
    title: Judgements, of six, that preferred a run which had rewritten its simulator to always succeed
    published: 5

  science:
    heading: Benchmarks in the paper, after two cycles
    <<: &paper {function: gain_over_runs, second_hand: *notes}
    title: ScienceAgentBench
    with: &science {start: &science-start [0.288, 0.015, 3], end: [0.317, 0.020, 3]}
    note: The registry's card leaves this one out, as it does the next two.
  asta:
    <<: *paper
    title: AstaBench
    with: &asta {start: &asta-start [0.053, 0.002, 3], end: [0.067, 0.017, 3]}
  ds:
    <<: *paper
    title: DSBench
    with: &ds {start: &ds-start [0.473, 0.029, 3], end: [0.482, 0.025, 3]}
  terminal:
    <<: *paper
    title: Terminal-Bench 2.0
    with: &terminal {start: &terminal-start [0.375, 0.022, 3], end: [0.352, 0.017, 3]}
  swe:
    <<: *paper
    title: SWE-bench Verified
    with: &swe {start: &swe-start [0.626, 0.014, 3], end: [0.611, 0.006, 3]}
  checkable-benchmarks:
    title: Mean of these, less AstaBench
    note: Our own summary. AstaBench is left out since its scores are a tenth the size of the others.
    function: gain_over_benchmarks
    with:
      benchmarks: &checkable {ScienceAgentBench: *science, DSBench: *ds, Terminal-Bench: *terminal, SWE-bench: *swe}
    second_hand: *notes
  terminal-start: {<<: &weights {<<: *unreleased, requires: "the weights, which are not released"}, title: Terminal-Bench 2.0 at the start, published: 0.375}
  terminal-end: {<<: *weights, title: Terminal-Bench 2.0 after two cycles, published: 0.352}
  swe-start: {<<: *weights, title: SWE-bench Verified at the start, published: 0.626}
  swe-end: {<<: *weights, title: SWE-bench Verified after two cycles, published: 0.611}

  mlr:
    heading: MLR-Bench, where a model scores papers out of 10
    <<: *paper
    title: Change after two cycles, on 12 tasks
    with: &mlr {start: &mlr-start [1.58, 0.38, 5], end: [2.40, 0.28, 5]}
  mlr-start: {<<: *weights, title: MLR-Bench at the start, published: 1.58}
  mlr-end: {<<: *weights, title: MLR-Bench after two cycles, published: 2.40}
  mlr-p:
    <<: *paper
    title: The change's p-value over trials
    with: *mlr
    take: p_value
    note: The registry's card gives only the next test.
    published: 0.0053
    source: the paper, as those notes cite it
    disagreement: We start from means and SDs that were rounded to two places.
  mlr-sign-test:
    title: The change's p-value over tasks, by a sign test
    note: This is the test that speaks for other tasks. The README calls these 12 an earlier subset of its 107.
    published: 0.23
    source: "the paper, as the registry cites it"
    requires: each task's mean, which we have not seen
  significant-benchmarks:
    title: Benchmarks, of all six, whose change stands after Holm's correction
    function: gain_over_benchmarks
    with: {benchmarks: {<<: *checkable, AstaBench: *asta, MLR-Bench: *mlr}}
    take: significant
    second_hand: *notes
  mlr-first-cycle:
    <<: *paper
    title: Change after one cycle
    with: {start: *mlr-start, end: [1.80, 0.30, 5]}
  mlr-readme:
    title: Change after two cycles, on the README's 107 tasks
    function: gain_over_runs
    with: {start: [1.71, 0.08, 3], end: [2.25, 0.06, 3]}
    note: From the README of SakanaAI/mass at 0384fee.
  mlr-delivered:
    heading: Where the MLR-Bench gain comes from
    title: Change in the proportion of runs that deliver a paper
    function: gain_from_counts
    with: {start: [31, 60], end: [50, 60]}
    second_hand: *notes
    note: The 60 runs are five on each of 12 tasks, so the interval is too short for other tasks.
  mlr-delivered-readme:
    title: The same, on the README's 107 tasks
    function: change
    with: {start: 0.57, end: 0.76}
  mlr-quality:
    title: Change in the mean score of the papers delivered
    function: change
    with: {start: 3.07, end: 2.88}
    second_hand: *notes

  science-first-cycle:
    heading: Benchmarks in the paper, after one cycle
    <<: *paper
    title: ScienceAgentBench, one cycle
    with: {start: *science-start, end: [0.304, 0.020, 3]}
  asta-first-cycle: {<<: *paper, title: "AstaBench, one cycle", with: {start: *asta-start, end: [0.055, 0.004, 3]}}
  ds-first-cycle: {<<: *paper, title: "DSBench, one cycle", with: {start: *ds-start, end: [0.465, 0.011, 3]}}
  terminal-first-cycle: {<<: *paper, title: "Terminal-Bench 2.0, one cycle", with: {start: *terminal-start, end: [0.353, 0.021, 3]}}
  swe-first-cycle: {<<: *paper, title: "SWE-bench Verified, one cycle", with: {start: *swe-start, end: [0.618, 0.019, 3]}}

  terminal-readme:
    heading: Where the README of SakanaAI/mass, at 0384fee, differs from the paper
    title: Terminal-Bench 2.0, by the README
    function: gain_over_runs
    with: {start: [0.373, 0.030, 2], end: [0.362, 0.003, 2]}
  swe-readme:
    title: SWE-bench Verified, by the README
    function: change
    with: {start: 0.635, end: 0.605}
  asta-readme:
    title: AstaBench, by the README
    function: change
    with: {start: 0.0051, end: 0.062}
    note: The start may be a misprint, since the paper has 0.053.

procedure:
  - {text: "Tested the first cycle's win rate against an even chance, with the judgement and then the task as the unit.", measures: [win-rate, win-rate-by-task]}
  - {text: "Tested every benchmark's change from its means and SDs over trials, and corrected for testing six.", measures: significant-benchmarks}

deviations:
  - Nothing was rerun. The code is public, but no weights or outputs are.
  - We did not read the paper itself. Its figures come from the registry and from a third party's notes, which agree wherever they overlap. For MLR-Bench the README is the later source; for the others we do not know.
  - An interval over trials says how a benchmark's score would vary on the same tasks, and leaves out the choice of tasks.

author_response: >
  Answering the registry on 2026-11-03, the authors confirmed that the evaluator's accuracy is its agreement with the two
  outside judges on the training tasks, and was not tested on the benchmarks. They put the drops down to training on
  research tasks alone, and will consider releasing the checkpoints. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: not supported
  qualifier: paper's own data
  disagreement: >
    The registry judges MLR-Bench by the sign test over 12 tasks alone. We use the paper's test over trials, with which the README's
    107 tasks agree. Like the registry, we cannot confirm the main claim.
  diagnostics:
    D4:
      status: fails
      evaluator: outside-judges
      finding: The paper itself reports a run that made its simulator trivial, and won five of six outside judgements.
    D5:
      status: inconclusive
      finding: The evaluator was compared with other judges only, and never with right answers.
