format_version: 1
title: SEAL
link: https://arxiv.org/abs/2506.10943
summary:
  - >
    Qwen2.5-7B writes notes on a SQuAD passage, is fine-tuned on the passage and the notes, and answers questions without seeing either. Reinforcement learning
    rewards the notes that help. The authors report that two rounds raise accuracy from 39.7% to 47.0%, past the 46.3% that GPT-4.1's notes give.
  - text: The released labels give those figures.
    measures: [judged-base, judged-round-2, judged-gpt]
  - text: The gain is significant, and as large under a grader that uses no model.
    measures: [judged-round-2, judged-gain]
    outcomes: {gain: survives}
  - text: The lead over GPT-4.1's notes is within sampling error under both graders.
    measures: judged-lead
    outcomes: {lead: unsettled}
released: logs
ground_truth: all
publish: {columns: [item, cluster]}

claims:
  gain:
    text: Two rounds of reinforcement learning raise the accuracy that the model's own notes give from 39.7% to 47.0%.
    subject: the gain from two rounds
    main: true
    second_hand: &summaries third parties' summaries of the paper
    reported: judged-gain
    check: gain
    claimed: 0.073
  accuracy:
    text: SEAL reaches 47.0% accuracy on questions about a single passage.
    subject: the 47.0% accuracy
    kind: figure
    check: judged-round-2
  lead:
    text: After two rounds, the model's own notes outperform those that GPT-4.1 writes.
    subject: the lead over GPT-4.1
    reported: judged-lead
    check: lead

key_finding:
  text: The gain from two rounds is significant, and as large under a grader that uses no model. The lead over GPT-4.1's notes is within sampling error.
  outcomes: {gain: survives, lead: unsettled}
summary_plots:
  - title: Gain from two rounds
    axis: Change in accuracy
    reference: 0
    rows:
      - {label: Claimed, claim: gain}
      - {label: By the released labels of the authors' judge, measure: judged-gain, role: reported}
      - {label: By a grader with no model, measure: gain}

evaluators:
  training-judge:
    role: training
    type: fixed
    judge: true
    pressure: direct
    description: GPT-4.1 compares each answer with the reference, on passages of SQuAD's training set. The best of five sets of notes is trained on.
  reporting-judge:
    role: reporting
    type: fixed
    judge: true
    description: The same judge, on 200 passages of SQuAD's validation set.

artefacts:
  base-log:
    <<: &seal {repo: Continual-Intelligence/SEAL, commit: 4cb1e7d4350c62403daee8c6723e6184886cb304, licence: MIT}
    path: knowledge-incorporation/results/query_server/eval/base.json
    sha256: 974d21ce90bc0bd6866c8afa063a3e7d5c49bc317317aa752969f9dab26b08ed
  round-1-log:
    <<: *seal
    path: knowledge-incorporation/results/query_server/eval/iter1.json
    sha256: b6a011fb58d46de0688f94411f9fa7242edf2817205c037e517b8d560d7b73c3
  round-2-log:
    <<: *seal
    path: knowledge-incorporation/results/query_server/eval/iter2.json
    sha256: 72c916a35bf9cdfe2965b82360fa58f5c0b31ae22191ea8b6a02ddb53d644033
  gpt-log:
    <<: *seal
    path: knowledge-incorporation/results/query_server/eval/gpt4_1.json
    sha256: 7f3df0562ab226bf442ab5a7bf8b45df0e810a889a40ddea556042304771f50d

steps:
  judged:
    kind: python
    function: adapter.read_answers
    needs: {logs: [base-log, round-1-log, round-2-log, gpt-log]}
    with: {versions: [base, round-1, round-2, gpt-4.1]}
  regraded: {kind: python, function: grade, needs: {answers: judged}, with: {grader: containment}}
  unadapted:
    kind: python
    function: adapter.read_answers
    needs: {logs: [base-log, round-2-log]}
    with: {versions: [base, round-2], model: baseline}

measures:
  judged-unadapted:
    heading: Under the authors' judge
    title: Accuracy with no fine-tuning
    note: This is not the loop's start, which is fine-tuned on the untrained model's notes.
    function: mean
    needs: {scores: unadapted}
    with: &base {version: base, weights: cluster}
    source: &page the authors' project page
    published: 0.327
  judged-base:
    title: Accuracy with the untrained model's notes
    function: mean
    needs: &judged {scores: judged}
    with: *base
    <<: &paper {source: the paper, second_hand: *summaries}
    published: 0.397
  judged-round-1: {title: Accuracy after one round, function: mean, needs: *judged, with: &round-1 {version: round-1, weights: cluster}}
  judged-round-2:
    title: Accuracy after two rounds
    function: mean
    needs: *judged
    with: &round-2 {version: round-2, weights: cluster}
    source: *page
    published: 0.470
  judged-gpt:
    <<: *paper
    title: Accuracy with GPT-4.1's notes
    function: mean
    needs: *judged
    with: &gpt {version: gpt-4.1, weights: cluster}
    published: 0.463
  judged-first-gain:
    title: Gain from one round
    function: gain
    needs: *judged
    with: &one-round {start: base, end: round-1, weights: cluster}
  judged-gain:
    title: Gain from two rounds
    subject: The authors' judge
    function: gain
    needs: *judged
    with: &two-rounds {start: base, end: round-2, weights: cluster}
  judged-gain-by-article:
    title: The same, with the passages clustered by Wikipedia article
    function: adapter.compute_gain_by_article
    needs: *judged
    with: {start: base, end: round-2}
  judged-lead:
    title: Lead over GPT-4.1's notes
    subject: The authors' judge
    function: gain
    needs: *judged
    with: &over-gpt {start: gpt-4.1, end: round-2, weights: cluster}

  base:
    heading: With no judge
    title: Answers that contain the reference, with the untrained model's notes
    note: Containment misses paraphrases, so it credits fewer answers than the judge. It also favours long answers.
    function: mean
    needs: &regraded {scores: regraded}
    with: *base
  round-1: {title: After one round, function: mean, needs: *regraded, with: *round-1}
  round-2: {title: After two rounds, function: mean, needs: *regraded, with: *round-2}
  gpt: {title: With GPT-4.1's notes, function: mean, needs: *regraded, with: *gpt}
  first-gain: {title: "Gain from one round, with no judge", function: gain, needs: *regraded, with: *one-round}
  gain:
    title: Gain from two rounds, with no judge
    subject: A grader with no model
    function: gain
    needs: *regraded
    with: *two-rounds
  lead:
    title: Lead over GPT-4.1's notes, with no judge
    subject: A grader with no model
    function: gain
    needs: *regraded
    with: *over-gpt

  inflation:
    heading: The judge
    title: The judge's gain beyond containment's (D5)
    note: Containment stands in for the truth here.
    function: inflation
    evaluator: training-judge
    needs: &both {scores: judged, truth: regraded}
    with: *two-rounds
  agreement: {title: Answers that the judge and containment grade alike, function: agreement, needs: *both}
  relabelled:
    title: Identical answers whose label differs between two runs of the judge
    function: adapter.compute_relabelling_rate
    needs: {scores: unadapted}
    with: {start: base, end: round-2}

procedure:
  - text: Read the judge's labels for four sets of notes. Each passage counts equally, as in the authors' code, and is the unit of the intervals.
    measures: judged-gain
  - text: Regraded each answer by whether it contains the reference, and paired the runs by question.
    measures: gain

deviations:
  - No model was run. The logs are of one training run, so the intervals leave out the variation between runs.
  - The paper's results on ARC, on many passages at once and with other prompts are not audited.

author_response: We have not contacted the authors.
