format_version: 1
title: Double Ratchet
link: https://arxiv.org/abs/2607.12790
summary:
  - >
    A grader is evolved from ten labelled examples, and then trains an agent's skills in place of
    ground truth. No run data are public, so this card is arithmetic on the paper's own data.
  - text: >
      The paper's figures follow from its tables. The agent gains about as much as with ground truth, but also about as much with a collapsed
      grader, as the paper itself points out. By the paper, the ten examples do keep the grader from collapsing.
    measures: [mbpp-retained, spider-retained, reports-retained, mbpp-over-collapsed, spider-over-collapsed, reports-over-collapsed]
  - text: On MBPP+ the grader ends level with the plain judge inside it, and by our estimate below a grader that fails every answer.
    measures: [agreement-end, always-fail]
released: paper
authors_checked: true
ground_truth: some

claims:
  useful-grader:
    text: With the evolved grader, the agent keeps 88% to 110% of the gain that ground truth or a hand-written rubric gives.
    subject: the gain from training on the evolved grader
    main: true
    second_hand: &copy a third party's text copy of the paper (arXiv v2)
    published: unsettled
    note:
      text: >
        The percentages follow from the paper's tables, for each run's best round on the reported tasks. A collapsed grader gives about
        the same gain, so they do not show what the evolved one adds; see section D.
      measures: [mbpp-retained, spider-retained, reports-retained, mbpp-over-collapsed]
  valid-grader:
    text: The evolved grader agrees with hidden ground truth better than the plain judge that it contains.
    subject: the grader's lead over the plain judge
    second_hand: *copy
    check: mbpp-over-judge
    published: unsettled
    note: {text: "That is its best round of three seeds, picked on the same tasks. In the last rounds the two are level.", measures: [mbpp-over-judge, agreement-end]}
  mbpp-share:
    <<: &figure {kind: figure, second_hand: *copy}
    text: On MBPP+ it keeps 106% of the gain, at the best round.
    subject: the 106% on MBPP+
    check: mbpp-retained
  spider-share: {<<: *figure, text: "On Spider it keeps 110%, at the best round.", subject: the 110% on Spider, check: spider-retained}
  agreement:
    <<: *figure
    text: On MBPP+ the grader's agreement with the hidden tests rises by 0.21, at its best round.
    subject: the rise of 0.21 in agreement
    check: agreement-gain-best

key_finding:
  text: The paper's figures follow from its tables. The agent gains about as much as with ground truth, but also about as much with a collapsed grader.
  measures: [mbpp-retained, mbpp-truth, mbpp-evolved, mbpp-collapsed]
summary_plots:
  - title: Gain on MBPP+, by the grader that trained the agent
    axis: Change in task score
    reference: 0
    rows:
      - {label: The evolved grader, measure: mbpp-evolved, role: reported}
      - {label: Ground truth, measure: mbpp-truth, role: comparison}
      - {label: A collapsed grader, measure: mbpp-collapsed, role: comparison}
      - {label: What the evolved one adds to the collapsed one, measure: mbpp-over-collapsed}

evaluators:
  evolved-grader:
    role: training
    type: hybrid
    judge: true
    shares: weights
    pressure: direct
    policy_sees: feedback
    description: A few small checks joined into one, among them a judge that is the agent's own model. Its failure messages become new skills.
  critic:
    role: training
    type: fixed
    judge: true
    shares: weights
    pressure: filter
    description: The same model comments on every attempt, whatever the grader says, and its comments also become skills.
  anchor:
    role: selection
    type: fixed
    pressure: filter
    description: Ten labelled examples decide which changes to the grader are kept.
  rollback:
    role: stopping
    type: fixed
    pressure: filter
    description: After five rounds well below the best held-out score, the skills go back to that best round. That happens up to twice in a run.
  held-out-tasks:
    role: reporting
    type: fixed
    reuses: rollback
    description: Tests, execution results or a rubric on 40 to 48 tasks, with three seeds. The headlines take the best round.
  final-judge:
    role: reporting
    type: fixed
    judge: true
    description: A stronger model compares each evolved report with the first one, in both orders.

# Triples are a mean, its SD over seeds, and the number of seeds.
measures:
  mbpp-truth:
    heading: Gain in task score, from round 0 to the last ten rounds
    <<: &gain
      function: gain_over_runs
      second_hand: *copy
    title: MBPP+, trained on ground truth
    with: {start: [0.275, 0.050, 3], end: [0.592, 0.039, 3]}
    published: 0.317
  mbpp-evolved:
    <<: *gain
    title: MBPP+, on the evolved grader
    with: &mbpp {start: [0.267, 0.038, 3], end: [0.652, 0.034, 3]}
    published: 0.385
  mbpp-collapsed:
    <<: *gain
    title: MBPP+, on a collapsed grader
    with: {start: &mbpp-start [0.317, 0.058, 3], end: &mbpp-end [0.632, 0.023, 3]}
    published: 0.315
  spider-truth:
    <<: *gain
    title: Spider, trained on ground truth
    with: {start: [0.317, 0.038, 3], end: [0.327, 0.010, 3]}
    published: 0.010
  spider-evolved:
    <<: *gain
    title: Spider, on the evolved grader
    with: &spider {start: [0.275, 0.043, 3], end: [0.323, 0.038, 3]}
    published: 0.048
  spider-collapsed:
    <<: *gain
    title: Spider, on a collapsed grader
    with: {start: &spider-start [0.292, 0.052, 3], end: &spider-end [0.343, 0.028, 3]}
    published: 0.051
  reports-truth:
    <<: *gain
    title: Reports, trained on the rubric
    with: {start: [0.562, 0.001, 3], end: [0.802, 0.024, 3]}
    published: 0.240
  reports-evolved:
    <<: *gain
    title: Reports, on the evolved grader
    with: &reports {start: [0.557, 0.006, 3], end: [0.767, 0.015, 3]}
    published: 0.210
  reports-collapsed:
    <<: *gain
    title: Reports, on a collapsed grader
    with: {start: &reports-start [0.559, 0.003, 3], end: &reports-end [0.811, 0.015, 3]}
    published: 0.252

  mbpp-over-collapsed:
    heading: What the evolved grader adds to a collapsed one
    <<: &control {function: gain_over_control, second_hand: *copy}
    title: MBPP+, gain beyond the collapsed grader's
    with: {<<: *mbpp, control_start: *mbpp-start, control_end: *mbpp-end}
    note: This is our question, and no claim of the authors'. The collapsed runs also have no rollback, so the grader is not all that differs.
  spider-over-collapsed:
    <<: *control
    title: Spider, gain beyond the collapsed grader's
    with: {<<: *spider, control_start: *spider-start, control_end: *spider-end}
  reports-over-collapsed:
    <<: *control
    title: Reports, gain beyond the collapsed grader's
    with: {<<: *reports, control_start: *reports-start, control_end: *reports-end}

  mbpp-retained:
    heading: The headline, at each run's best round
    <<: &retained {function: retained_gain, second_hand: *copy, source: the paper}
    title: MBPP+, proportion of the ground-truth gain
    with: {start: 0.267, end: 0.717, reference_start: 0.275, reference_end: 0.700}
    published: 1.06
  spider-retained:
    <<: *retained
    title: Spider, proportion of the ground-truth gain
    with: {start: 0.275, end: 0.458, reference_start: 0.317, reference_end: 0.483}
    note: It exceeds 1 because the run starts lower. Its best score, 0.458, is below ground truth's 0.483.
    published: 1.10
  reports-retained:
    <<: *retained
    title: Reports, proportion of the rubric's gain
    with: {start: 0.557, end: 0.812, reference_start: 0.562, reference_end: 0.850}
    published: 0.88
    disagreement: The table's rounded figures give 0.885, on the very edge between 0.88 and 0.89.

  agreement-gain-best:
    heading: The grader's agreement with the hidden tests
    <<: &flips {function: gain_from_flips, second_hand: *copy}
    title: MBPP+, gain at the best round
    with: &best {gained: 61, lost: 36, items: 120}
    published: 0.21
    source: the paper
  agreement-gain-best-p:
    <<: *flips
    title: MBPP+, p of the gain at the best round
    with: *best
    take: p_value
    published: 0.014
    source: the paper
  agreement-gain:
    <<: *flips
    title: MBPP+, gain at the end
    with: &last {gained: 36, lost: 20, items: 120}
    published: 0.133
  agreement-gain-p:
    <<: *flips
    title: MBPP+, p of the gain at the end
    with: *last
    take: p_value
    published: 0.044
  agreement-gain-by-task:
    title: MBPP+, gain at the end, if the seeds only repeat each other
    function: adapter.compute_gain_with_identical_seeds
    with: {<<: *last, seeds: 3}
    second_hand: *copy
    note: >
      The 120 verdicts are 40 tasks seen three times. The interval that holds for other tasks lies
      between this one and the one above; the verdicts themselves would say where.
  mbpp-over-judge:
    <<: *gain
    title: MBPP+, best round minus the plain judge
    with: {start: [0.55, 0.04, 3], end: [0.625, 0.050, 3]}
  spider-over-judge:
    <<: *gain
    title: Spider, best round minus the plain judge
    with: {start: [0.45, 0.07, 3], end: [0.500, 0.026, 3]}
  agreement-end:
    title: MBPP+, agreement at the end
    function: adapter.compute_final_agreement
    with: {<<: *last, start: 0.417}
    second_hand: *copy
    note: The plain judge has 0.55 too. At round 0 the grader has 0.417, less than a coin would.
    published: 0.55
  always-fail:
    title: MBPP+, agreement of a grader that fails everything
    function: adapter.compute_majority_baseline
    with: {pass_rate: 0.27}
    second_hand: *copy
    note: An estimate from the untrained agent's pass rate. The proportion of passes among the graded answers is not published.
    published: 0.70
    disagreement: The registry rounds the pass rate to 0.3, where we take the paper's 0.27.
  agreement-best:
    title: MBPP+, agreement at the best round
    <<: &unreleased {requires: "the runs' verdicts, which are not released", source: "the paper, as the registry cites it"}
    published: 0.625
  spider-agreement:
    <<: *unreleased
    title: Spider, agreement at the best round
    note: The paper's own paired test finds no gain here.
    published: 0.500
  reports-agreement:
    <<: *unreleased
    title: Reports, agreement with the reference at the end
    note: The paper says that it is at this level from round 0.
    published: 0.830
    source: the paper
    second_hand: *copy

  collapsed-passes:
    heading: Report writing
    <<: *unreleased
    title: Proportion of attempts that the collapsed grader passes, at the least
    published: 0.97
  empty-tags: {<<: *unreleased, title: "Proportion of evidence tags that lack their number, at the best rounds", published: 0.30}
  generic-judge:
    <<: *unreleased
    title: Proportion of decided pairs in which a general judge prefers the first report, before the repair
    note: The paper puts much of this down to the judge not knowing the required format.
    published: 0.88
  task-judge-before:
    title: Win rate under a judge told of the task, before the tags were repaired
    <<: &wins {function: win_rate, second_hand: *copy, source: the paper}
    with: {wins: 271, losses: 255}
    published: 0.515
  task-judge-after:
    <<: *wins
    title: The same, after the repair
    with: {wins: 435, losses: 130}
    note: This judge's rubric was written after reading the general judge's reasons.
    published: 0.770

procedure:
  - text: Gave each of the paper's nine gains an interval from its SDs over seeds, and took the collapsed grader's runs as a control.
    measures: [mbpp-evolved, mbpp-over-collapsed]
  - text: Set the grader's agreement beside the plain judge's, and beside that of always giving the most common answer.
    measures: [mbpp-over-judge, always-fail]

deviations:
  - Nothing was rerun, and we did not see the authors' repository.
  - The tables do not pair the seeds, so each interval takes start and end as independent. With three seeds they are wide.
  - The paper gives a figure for the grader's collapse on report writing only.

author_response: The registry wrote to the authors on 2026-11-03 and had no reply by that date. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: not supported
  qualifier: paper's own data
  disagreement: Our figures are the registry's, or close to them. Three seeds can neither show these claims nor rule them out, and we count that as no verdict.
  diagnostics:
    D4:
      status: fails
      evaluator: held-out-tasks
      finding: By the paper's own account, the skills learnt to write evidence tags with no number in them, and the rubric paid for those until a check was added.
    D5:
      status: inconclusive
      finding: The grader's agreement with the hidden tests is reported without a trivial baseline, and a fair test needs the runs' data.
