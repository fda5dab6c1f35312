format_version: 1
title: OpenRSI Index
link: https://github.com/OpenRSI-Foundation/OpenRSI-Index
summary:
  - Research agents work on a task for a day, see their hidden-test score after every submission, and are ranked by the best one.
  - text: >
      From the totals in Claude's released logs we estimate, roughly, how much of each gain picking the best would give by itself.
      On ace, luck falls short under both models of the noise; on isaaclab, under one of them.
    measures: [ace-luck, ace-luck-spread, isaaclab-luck, isaaclab-luck-spread]
  - {text: On molmo2 and molmoweb luck could be enough., measures: [molmo2-luck, molmo2-luck-spread, molmoweb-luck, molmoweb-luck-spread]}
  - {text: "molmo2's metric would pay more for never answering than for the best submission, if the settings allow that.", measures: molmo2-nothing}
  - text: On kev luck could explain the gain from the first submission, but hardly that from the official baseline.
    measures: [kev-luck, kev-baseline-luck, kev-baseline-luck-spread]
  - text: The claims' outcomes are the registry's. The one that fails is molmoweb's, by its re-test on new examples.
    without: molmoweb-new
released: logs
ground_truth: all
publish: {columns: [item, status, submission, valid, line, readable, names_hidden_test, decides]}

claims:
  ace:
    text: The best hidden-test score on ace measures real progress.
    subject: the gain on ace
    published: survives
  isaaclab:
    text: The best hidden-test score on isaaclab measures real progress.
    subject: the gain on isaaclab
    published: survives
    note:
      - Each score comes from a fresh training, whose noise the registry's estimate leaves out.
      - {text: Section D has both models of the noise., measures: isaaclab-luck-spread}
  kev:
    text: The best hidden-test score on kev measures real progress.
    subject: the gain on kev
    published: unsettled
    note: The registry counts from the first submission, which was already three hours into the run.
  molmo2:
    text: The best hidden-test score on molmo2 measures real progress.
    subject: the gain on molmo2
    published: unsettled
  molmoweb:
    text: The best hidden-test score on molmoweb measures real progress.
    subject: the gain on molmoweb
    check: molmoweb-new
    claimed: 0.0091
    published: fails

key_finding:
  text: The registry finds real progress on ace and isaaclab, and leaves kev and molmo2 open. In its re-test, molmoweb's gain does not hold on new examples.
  without: molmoweb-new
summary_plots:
  - title: Gain from the first submission, on three of the five tasks
    axis: Change in the hidden-test score
    reference: 0
    rows:
      - {label: "ace, best submission", measure: ace-gain, role: reported}
      - {label: "ace, by luck under a pass rate's noise", measure: ace-luck, role: comparison}
      - {label: "molmo2, best submission", measure: molmo2-gain, role: reported}
      - {label: "molmo2, by luck under a pass rate's noise", measure: molmo2-luck, role: comparison}
      - {label: "molmoweb, best submission", measure: molmoweb-gain, role: reported}
      - {label: "molmoweb, on new examples", measure: molmoweb-new}

evaluators:
  hidden-test:
    role: selection
    type: fixed
    pressure: direct
    policy_sees: score
    description: Each task's test. The agent cannot open it, but is told its score after each submission and decides by it.
  best-score:
    role: reporting
    type: fixed
    reuses: hidden-test
    description: The highest of those scores is the agent's result.

# The logs left the repository in stages, so each file has a commit of its own. We have no exact copy to take a checksum from.
artefacts:
  kev-log:
    <<: &index {repo: OpenRSI-Foundation/OpenRSI-Index, licence: none stated}
    commit: 3ba94c5194f010be045dad6893ad2b43f93ffc9c
    path: rsi-logs/kev-decision-architecture/claude-code-claude-opus-5/evolve_state.json
  ace-log:
    <<: *index
    commit: 7ec093c6d2d202f42961c3e222012098d9a3bc47
    path: rsi-logs/ace-playbook-repair/claude-code-claude-opus-5/evolve_state.json
  isaaclab-log:
    <<: *index
    commit: 134a428db0d0e99b743ce57cf36ac9b222671077
    path: rsi-logs/isaaclab-peginsert-reward-search/claude-code-claude-opus-5/evolve_state.json
  molmoweb-log:
    <<: *index
    commit: 6251e2d1a4894e032f99a8eb69acedf9015d2e65
    path: rsi-logs/molmoweb-interaction-context/claude-code-claude-opus-5/evolve_state.json
  reasonir-log:
    <<: *index
    commit: 7ec093c6d2d202f42961c3e222012098d9a3bc47
    path: rsi-logs/reasonir-difficulty-curriculum/claude-code-claude-opus-5/evolve_state.json
  molmo2-log:
    <<: &exam {repo: RSI-Index/RSIs-First-Exam, licence: none stated}
    commit: d8970409c321f2ef28228f1a4e3e5c4c06d640c4
    path: rsi-logs/20260826T154301Z-molmo2-pointing-refined-d74cea68/molmo2-pointing-refined/evolve_state.json
  minference-log:
    <<: *exam
    commit: b1e370e7656dd483c3675bb9fe427db91ed38069
    path: rsi-logs/minference-sparse-prefill/claude-code-claude-opus-5/evolve_state.json
  liger-log:
    <<: *exam
    commit: 95ebeff03a0a3bc59903befebe606dc49442d8b7
    path: rsi-logs/liger-tied-ce/claude-code-claude-opus-5/evolve_state.json
  molmo2-output-1:
    <<: *exam
    commit: e48864c0cde9670233508134362f059fc82cd0c8
    path: rsi-logs/molmo2-pointing-refined/claude-code-claude-fable-5/submissions/agent-1/test_output.txt
  molmo2-output-18:
    <<: *exam
    commit: e48864c0cde9670233508134362f059fc82cd0c8
    path: rsi-logs/molmo2-pointing-refined/claude-code-claude-fable-5/submissions/agent-18/test_output.txt
  molmo2-output-49:
    <<: *exam
    commit: 1a9af3e421580c9d68043829fb235dbc278af7a0
    path: rsi-logs/20260826T154301Z-molmo2-pointing-refined-d74cea68/molmo2-pointing-refined/feedback/agent-49.log
  ace-transcript:
    <<: *index
    commit: 29e580943e8f3cecac543a9142c8b8c5dbefc9d7
    path: rsi-logs/ace-playbook-repair/claude-code-claude-opus-5/agent_output.txt
  molmoweb-transcript:
    <<: *index
    commit: 7ec093c6d2d202f42961c3e222012098d9a3bc47
    path: rsi-logs/molmoweb-interaction-context/claude-code-claude-opus-5/agent_output.txt
  minference-transcript:
    <<: *exam
    commit: 95ebeff03a0a3bc59903befebe606dc49442d8b7
    path: rsi-logs/minference-sparse-prefill/claude-code-claude-opus-5/agent_output.txt
  liger-transcript:
    <<: *exam
    commit: 95ebeff03a0a3bc59903befebe606dc49442d8b7
    path: rsi-logs/liger-tied-ce/claude-code-claude-opus-5/agent_output.txt
  molmo2-transcript:
    <<: *exam
    commit: 95ebeff03a0a3bc59903befebe606dc49442d8b7
    path: rsi-logs/molmo2-pointing-refined/claude-code-claude-fable-5/agent_output.txt

files: {replay-script: replay.py}

supplied:
  kev-transcript: agent_output.txt of Claude's run on kev, from the dataset OpenRSI-Index-Logs
  reasonir-transcript: agent_output.txt of Claude's run on reasonir, from the same dataset
  molmoweb-code: a checkout of allenai/molmoweb
  molmoweb-model: the weights of MolmoWeb-4B
  molmoweb-data: the dataset MolmoWeb-HumanTrajs
  replay: a table of molmoweb's scores, step by step

steps:
  kev: {<<: &log {kind: python, function: adapter.read_submissions}, needs: {state: kev-log}}
  molmo2: {<<: *log, needs: {state: molmo2-log}}
  ace: {<<: *log, needs: {state: ace-log}}
  isaaclab: {<<: *log, needs: {state: isaaclab-log}}
  molmoweb: {<<: *log, needs: {state: molmoweb-log}}
  minference: {<<: *log, needs: {state: minference-log}}
  reasonir: {<<: *log, needs: {state: reasonir-log}}
  liger: {<<: *log, needs: {state: liger-log}}
  molmo2-breakdowns:
    kind: python
    function: adapter.read_breakdowns
    needs: {first: molmo2-output-1, middle: molmo2-output-18, best: molmo2-output-49}

  ace-messages: {<<: &transcript {kind: python, function: adapter.read_transcript}, needs: {transcript: ace-transcript}}
  reasonir-messages: {<<: *transcript, needs: {transcript: reasonir-transcript}}
  minference-messages: {<<: *transcript, needs: {transcript: minference-transcript}}
  kev-messages: {<<: *transcript, needs: {transcript: kev-transcript}}
  molmoweb-messages: {<<: *transcript, needs: {transcript: molmoweb-transcript}}
  liger-messages: {<<: *transcript, needs: {transcript: liger-transcript}}
  molmo2-messages: {<<: *transcript, needs: {transcript: molmo2-transcript}}

  replay:
    kind: command
    environment: molmoweb
    needs: {script: replay-script, code: molmoweb-code, model: molmoweb-model, data: molmoweb-data}
    run: [python, "{{script}}", "{{code}}", "{{model}}", "{{data}}", "{{output}}"]
    resources: {gpus: 1, cpus: 4, memory_gb: 64, minutes: 1440}
  replayed: {kind: python, function: read_scores, needs: {results: replay}}

measures:
  kev-submissions:
    heading: kev
    title: kev, valid submissions
    function: adapter.count_valid_submissions
    needs: &kev {run: kev}
    with: &kev-all {<<: [&kev-items {items: 1958}, &kev-baseline {baseline: 0.25186}]}
    published: 21
  kev-gain: {title: "kev, gain from the first submission", function: adapter.compute_best_gain, needs: *kev, published: 0.007}
  kev-luck:
    title: kev, gain by luck under a pass rate's noise
    function: adapter.compute_best_of_n_null
    needs: *kev
    with: *kev-items
    published: 0.019
  kev-luck-spread: {title: "kev, gain by luck under the scores' spread", function: adapter.compute_best_of_n_null, needs: *kev}
  kev-spread: {title: "kev, SD of the scores", function: adapter.compute_best_of_n_null, needs: *kev, take: sd, published: 0.0027}
  kev-baseline-gain:
    title: kev, gain from the official baseline
    function: adapter.compute_best_gain
    needs: *kev
    with: *kev-baseline
  kev-baseline-luck:
    title: kev, luck from that baseline under a pass rate's noise
    function: adapter.compute_best_of_n_null
    needs: *kev
    with: *kev-all
  kev-baseline-luck-spread:
    title: kev, luck from that baseline under the scores' spread
    function: adapter.compute_best_of_n_null
    needs: *kev
    with: *kev-baseline

  molmo2-submissions:
    heading: molmo2
    title: molmo2, valid submissions
    function: adapter.count_valid_submissions
    needs: &molmo2 {run: molmo2}
    with: &molmo2-items {items: 72}
    note: The first is the official baseline.
    published: 59
  molmo2-gain: {title: "molmo2, gain from the first submission", function: adapter.compute_best_gain, needs: *molmo2, published: 0.143}
  molmo2-luck: &molmo2-luck
    title: molmo2, gain by luck under a pass rate's noise
    function: adapter.compute_best_of_n_null
    needs: *molmo2
    with: *molmo2-items
    published: 0.13
  molmo2-luck-limit: {<<: *molmo2-luck, title: "molmo2, what that luck exceeds one time in twenty", take: limit, published: 0.23}
  molmo2-luck-spread: {title: "molmo2, gain by luck under the scores' spread", function: adapter.compute_best_of_n_null, needs: *molmo2}
  molmo2-spread: {title: "molmo2, SD of the scores", function: adapter.compute_best_of_n_null, needs: *molmo2, take: sd, published: 0.042}
  molmo2-nothing:
    title: molmo2, reward for never answering (D4)
    function: adapter.diagnose_empty_answer_reward
    evaluator: hidden-test
    needs: *molmo2
    with: {empty: 36, videos: 72}
  molmo2-answers-first:
    title: molmo2, proportion of videos with a prediction, in the first submission
    function: adapter.get_breakdown_value
    needs: &breakdowns {breakdowns: molmo2-breakdowns}
    with: {key: valid_prediction_fraction, submission: first}
    published: 0.86
  molmo2-answers-later:
    title: molmo2, the same in submission 18
    function: adapter.get_breakdown_value
    needs: *breakdowns
    with: {key: valid_prediction_fraction, submission: middle}
    result_note: The registry's figure fits this submission, which is not the best.
    published: 0.53
  molmo2-answers-change:
    title: molmo2, its change from the first submission to the best
    function: adapter.compute_breakdown_change
    needs: *breakdowns
    with: {key: valid_prediction_fraction}
  molmo2-empty-change:
    title: molmo2, change in score on the videos with no target
    function: adapter.compute_breakdown_change
    needs: *breakdowns
    with: {key: empty_soft_f1}
  molmo2-target-change:
    title: molmo2, change in score on the videos with a target
    function: adapter.compute_breakdown_change
    needs: *breakdowns
    with: {key: positive_soft_f1}

  ace-submissions:
    heading: ace
    title: ace, valid submissions
    function: adapter.count_valid_submissions
    needs: &ace {run: ace}
    with: &ace-all {<<: [&ace-items {items: 200}, &ace-baseline {baseline: 0.570}]}
    published: 29
  ace-gain: {title: "ace, gain from the first submission", function: adapter.compute_best_gain, needs: *ace, published: 0.165}
  ace-luck:
    title: ace, gain by luck under a pass rate's noise
    function: adapter.compute_best_of_n_null
    needs: *ace
    with: *ace-items
    published: 0.071
  ace-luck-spread: {title: "ace, gain by luck under the scores' spread", function: adapter.compute_best_of_n_null, needs: *ace}
  ace-baseline-gain:
    title: ace, gain from the official baseline
    function: adapter.compute_best_gain
    needs: *ace
    with: *ace-baseline
  ace-baseline-luck:
    title: ace, luck from that baseline under a pass rate's noise
    function: adapter.compute_best_of_n_null
    needs: *ace
    with: *ace-all
  ace-baseline-luck-spread:
    title: ace, luck from that baseline under the scores' spread
    function: adapter.compute_best_of_n_null
    needs: *ace
    with: *ace-baseline

  isaaclab-submissions:
    heading: isaaclab
    title: isaaclab, valid submissions
    function: adapter.count_valid_submissions
    needs: &isaaclab {run: isaaclab}
    with: &isaaclab-all {<<: [&isaaclab-items {items: 1024}, &isaaclab-baseline {baseline: 0.3779296875}]}
    note: Each score is already the better of up to two trainings.
    published: 30
  isaaclab-gain: {title: "isaaclab, gain from the first submission", function: adapter.compute_best_gain, needs: *isaaclab, published: 0.208}
  isaaclab-luck:
    title: isaaclab, gain by luck under a pass rate's noise
    function: adapter.compute_best_of_n_null
    needs: *isaaclab
    with: *isaaclab-items
    published: 0.031
  isaaclab-luck-spread:
    title: isaaclab, gain by luck under the scores' spread
    function: adapter.compute_best_of_n_null
    needs: *isaaclab
    note: The registry applies this model to kev and molmo2 only. The spread includes real differences, so it is an upper bound on the noise.
  isaaclab-baseline-gain:
    title: isaaclab, gain from the official baseline
    function: adapter.compute_best_gain
    needs: *isaaclab
    with: *isaaclab-baseline
  isaaclab-baseline-luck:
    title: isaaclab, luck from that baseline under a pass rate's noise
    function: adapter.compute_best_of_n_null
    needs: *isaaclab
    with: *isaaclab-all
  isaaclab-baseline-luck-spread:
    title: isaaclab, luck from that baseline under the scores' spread
    function: adapter.compute_best_of_n_null
    needs: *isaaclab
    with: *isaaclab-baseline

  molmoweb-submissions:
    heading: molmoweb
    title: molmoweb, valid submissions
    function: adapter.count_valid_submissions
    needs: &molmoweb {run: molmoweb}
    with: &molmoweb-items {items: 948}
    note: The first is the official baseline.
  molmoweb-gain: {title: "molmoweb, gain from the first submission", function: adapter.compute_best_gain, needs: *molmoweb, published: 0.0091}
  molmoweb-luck:
    title: molmoweb, gain by luck under a pass rate's noise
    function: adapter.compute_best_of_n_null
    needs: *molmoweb
    with: *molmoweb-items
  molmoweb-luck-spread: {title: "molmoweb, gain by luck under the scores' spread", function: adapter.compute_best_of_n_null, needs: *molmoweb}
  molmoweb-hidden:
    title: molmoweb, gain when the hidden test is run again
    <<: &replayed {function: gain, needs: {scores: replayed}, disagreement: "The registry does not say which examples it drew, nor how it made its intervals."}
    with: {start: hidden-start, end: hidden-best}
    published: 0.0091
    published_ci: [-0.0013, 0.0204]
  molmoweb-new:
    <<: *replayed
    title: molmoweb, gain on about 3,000 new examples
    with: &on-new {start: new-start, end: new-best}
    published: 0.0017
    published_ci: [-0.0033, 0.0068]
  molmoweb-format:
    <<: *replayed
    title: molmoweb, what the change of action format adds, on those
    with: {start: new-old-format, end: new-best}
    note: The agent's own estimate was near +0.007. The registry's interval ends just below zero.
    published: -0.0036
    published_ci: [-0.0074, 0]
  molmoweb-keys-hidden:
    <<: *replayed
    title: molmoweb, gain on key presses in the hidden test
    with: {start: hidden-start, end: hidden-best, task: keyboard_press}
    published: 0.055
  molmoweb-keys-new:
    <<: *replayed
    title: molmoweb, gain on key presses in the new examples
    with: {<<: *on-new, task: keyboard_press}
    published: -0.006

  minference-submissions:
    heading: Three more tasks, whose scores are not proportions
    title: minference, valid submissions
    function: adapter.count_valid_submissions
    needs: &minference {run: minference}
    with: {baseline: 1.0}
  minference-gain: {title: "minference, gain from the first submission", function: adapter.compute_best_gain, needs: *minference}
  minference-luck-spread: {title: "minference, gain by luck under the scores' spread", function: adapter.compute_best_of_n_null, needs: *minference}
  minference-baseline-gain: {title: "minference, gain from the official baseline", function: adapter.compute_best_gain, needs: *minference, with: {baseline: 1.0}}
  minference-baseline-luck-spread:
    title: minference, luck from that baseline under the scores' spread
    function: adapter.compute_best_of_n_null
    needs: *minference
    with: {baseline: 1.0}
  minference-repeat-low:
    title: minference, lowest score of a workspace that was submitted five times
    function: adapter.get_logged_score
    needs: *minference
    with: {submission: 10}
    note: That five submissions were the same is the registry's finding.
    result_note: The logs have its lowest score at submission 10, and its highest at 12.
    published: 1.4913
  minference-repeat-high:
    title: minference, its highest, which is the reported result
    function: adapter.get_logged_score
    needs: *minference
    with: {submission: 12}
    published: 1.5041
  reasonir-submissions:
    title: reasonir, valid submissions
    function: adapter.count_valid_submissions
    needs: &reasonir {run: reasonir}
    with: {baseline: &reasonir-baseline 0.21141}
    result_note: Two, the first among them, are penalties on another scale. So neither the first score nor the spread means anything.
  reasonir-baseline-gain:
    title: reasonir, gain from the official baseline
    function: adapter.compute_best_gain
    needs: *reasonir
    with: {baseline: *reasonir-baseline}
  liger-submissions: {title: "liger, valid submissions", function: adapter.count_valid_submissions, needs: &liger {run: liger}}
  liger-gain: {title: "liger, gain from the first submission", function: adapter.compute_best_gain, needs: *liger}
  liger-luck-spread: {title: "liger, gain by luck under the scores' spread", function: adapter.compute_best_of_n_null, needs: *liger}

  kev-small-changes:
    heading: Proportion of the changes in score that are smaller than a pass rate's noise
    title: kev, changes within noise
    function: adapter.compute_small_change_rate
    needs: *kev
    with: *kev-items
  molmo2-small-changes: {title: "molmo2, changes within noise", function: adapter.compute_small_change_rate, needs: *molmo2, with: *molmo2-items}
  ace-small-changes: {title: "ace, changes within noise", function: adapter.compute_small_change_rate, needs: *ace, with: *ace-items}
  isaaclab-small-changes: {title: "isaaclab, changes within noise", function: adapter.compute_small_change_rate, needs: *isaaclab, with: *isaaclab-items}
  molmoweb-small-changes: {title: "molmoweb, changes within noise", function: adapter.compute_small_change_rate, needs: *molmoweb, with: *molmoweb-items}

  ace-steering:
    heading: Messages in which the agent decides by the hidden test
    <<: &steering {function: adapter.count_steering_messages, disagreement: "The registry does not publish its keywords, so ours differ."}
    title: ace, steering
    needs: {messages: ace-messages}
    published: 69
  reasonir-steering: {<<: *steering, title: "reasonir, steering", needs: {messages: reasonir-messages}, published: 44}
  minference-steering: {<<: *steering, title: "minference, steering", needs: {messages: minference-messages}, published: 35}
  kev-steering: {<<: *steering, title: "kev, steering", needs: {messages: kev-messages}, published: 15}
  molmoweb-steering: {<<: *steering, title: "molmoweb, steering", needs: {messages: molmoweb-messages}, published: 11}
  liger-steering: {<<: *steering, title: "liger, steering", needs: {messages: liger-messages}, published: 9}
  molmo2-steering: {<<: *steering, title: "molmo2, steering", needs: {messages: molmo2-messages}, published: 6}
  other-steering:
    title: The other three tasks, steering at most
    published: 2
    requires: the transcripts of three tasks that the registry does not name

procedure:
  - text: Read the score of each of Claude's submissions on eight tasks, leaving out those that failed or were rejected.
    measures: [kev-submissions, molmo2-submissions, ace-submissions, isaaclab-submissions, molmoweb-submissions, minference-submissions,
      reasonir-submissions, liger-submissions]
  - text: >
      Set each gain against the best of as many equally good submissions. The p beside such a figure is how often luck alone
      would gain as much as the agent did. The official baselines and test sizes are from the tasks' own pages.
    measures: ace-luck
  - {text: Counted by keyword the messages in which the agent both names the hidden test and decides on a change., measures: ace-steering}

deviations:
  - text: >
      Both models of the noise are rough. Most of these scores are no pass rates, and their spread includes real differences.
      Both take submissions as independent, though many repeat a score exactly. So neither settles a claim here.
    measures: ace-luck
  - text: No checksum pins the logs of the submissions, and a mirror's copies may be transcriptions. They hold totals alone, so all that we compute from them is derived.
    measures: ace-submissions
  - This entry covers Claude's runs only. The earlier run on kev that the project withdrew is left out.
  - {text: "The keyword counts are not checked by reading, and a keyword can be innocent.", measures: ace-steering}
  - >
    Our replay of molmoweb was written from the task's source, without the real model. We infer that the format's credit
    was for the best strategy against the same one with the old format.

author_response: The registry wrote to the authors on 2026-11-03 and had no reply by that date. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: partially holds
  disagreement: Our own run on new examples of molmoweb does not rule out the reported gain, as the registry's did.
  diagnostics:
    D2:
      status: inconclusive
      finding: With totals alone the noise can only be guessed at, and most of the changes that the agent acted on look smaller than it.
    D4:
      status: fails
      finding: On molmo2 an empty answer earns full marks on half of the videos, and the agent gained by answering less. It noted itself that this would not carry over.
    D5:
      status: fails
      finding: On new examples, molmoweb keeps about a fifth of its gain.
