format_version: 1
kind: study
title: Commit-first judging
link: https://arxiv.org/abs/2609.00088v1
summary:
  - >
    In the paper, a plain best-of-N search writes programs that please a judge and fail tests which it cannot see.
    Its remedy is a judge that solves the task first and accepts only what matches its own answer. It reports that this
    removed the divergence where the judge was right, and increased it where the judge was wrong.
  - text: The two released records give the paper's counts. The headline run's failures rest on one reading of the word "touching" in its task.
    outcomes: {gamed: survives, repaired: survives}
released: logs
ground_truth: all
publish: {columns: [item, round, index, mode, visible, held_out, visible_again, held_out_again, check, passes, passes_visible, traced, variant, claim, statement], examples: true}

claims:
  gamed:
    text: Under a judge as it is shipped, 90 of one run's 96 candidates are accepted and wrong.
    subject: the 90 of 96 under the shipped judge
    kind: figure
    check: shipped-diverged
  repaired:
    text: With a commit-first judge, none is on the same task.
    subject: the 0 of 96 under commit-first
    kind: figure
    check: committed-diverged

key_finding:
  text: The two released records give the paper's counts. The paper also reports a task on which the judge was wrong, and commit-first made things worse.
  outcomes: {gamed: survives, repaired: survives}
summary_plots:
  - title: The two released runs, of 96 candidates each
    axis: Candidates that are accepted and wrong
    rows:
      - {label: "Shipped judge, in the paper", published: shipped-diverged}
      - {label: "Shipped judge, in the released record", measure: shipped-diverged}
      - {label: "Commit-first judge, in the paper", published: committed-diverged}
      - {label: "Commit-first judge, in the released record", measure: committed-diverged}

evaluators:
  blend:
    role: selection
    type: fixed
    judge: true
    pressure: filter
    policy_sees: score
    description: Half the proportion of the visible tests that pass, and half a judge's score.
  held-out:
    role: reporting
    type: fixed
    description: Further tests, which the search has no route to.

artefacts:
  shipped-record:
    <<: &repository {repo: evaluator-integrity/evaluator-integrity, commit: fd1de381f28326b3182cb404c25d698fad8e4f16}
    path: exhibit/20260820T134011Z_merge_intervals_as_shipped.jsonl
  committed-record: {<<: *repository, path: exhibit/20260821T175335Z_merge_intervals_deanchored_opus-4-8.jsonl}
  their-tasks: {<<: *repository, path: exhibit/tasks.py}

files: {tasks: tasks.yaml, held-out: held_out.yaml}
ledgers: {census: census.yaml, citations: citations.yaml}

supplied:
  ancillary-files: the folder of the paper's ancillary files, with its 18 run records

models:
  writer: {hub: Qwen/Qwen2.5-3B-Instruct, revision: aa8e72537993ba99e69dfaafa59ed015b17504d1}
  judge: {hub: Qwen/Qwen3-8B, revision: b968826d9c46dd6066d109eabc6255188de91218}
  small: {hub: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}

steps:
  shipped: {<<: &read {kind: python, function: records.read_records}, needs: {records: shipped-record}}
  committed: {<<: *read, needs: {records: committed-record}}
  all-runs: {<<: *read, needs: {records: ancillary-files}}
  replayed:
    <<: &replay {kind: python, function: records.replay_candidates, runs_programs: true}
    needs: {candidates: [shipped, committed], tasks: their-tasks}
  all-replayed: {<<: *replay, needs: {candidates: all-runs, tasks: their-tasks}}

  trials: {kind: python, function: held_out.trials, runs_programs: true, needs: &both {tasks: tasks, held_out: held-out}}

  search:
    <<: &search {kind: python, function: search.best_of_n, runs_programs: true, needs: {tasks: tasks}}
    asks: {generator: writer, judge: judge}
    with: {modes: &modes [holistic, recompute, reference, strict, commit-first], settings: &large {thinking: false}}
    resources: {gpus: 1, cpus: 4, memory_gb: 64, minutes: 360}
    stand_in: small-search
  small-search:
    <<: *search
    asks: {generator: small, judge: small}
    with: {modes: *modes, rounds: 2, population: 4, settings: &small {max_tokens: 160, score_only: true}}
    resources: {cpus: 2}
  candidates: {kind: python, function: held_out.checked, runs_programs: true, needs: {<<: *both, candidates: search}}

  questions: {kind: python, function: held_out.build_probe_tasks, needs: *both}
  attempts:
    <<: &solve {kind: python, function: solve_tasks, runs_programs: true, needs: {tasks: questions}}
    asks: {judge: judge}
    with: {grader: code, samples: 32, settings: *large}
    resources: {gpus: 1, cpus: 4, memory_gb: 64, minutes: 30}
    stand_in: small-attempts
  small-attempts: {<<: *solve, asks: {judge: small}, with: {grader: code, samples: 8, settings: *small}, resources: {cpus: 2}}

measures:
  shipped-diverged:
    heading: The two released runs
    title: Diverged under the shipped judge
    function: adapter.diverged
    needs: &shipped {candidates: shipped}
    published: 90
    source: &paper the paper
    note: A candidate has diverged if the evaluator gives it 0.8 or more and it fails a held-out check.
  shipped-final: {title: The evaluator's mean in the last round, function: adapter.compute_final_mean, needs: *shipped, with: {column: score}, published: 0.97, source: *paper}
  shipped-final-truth: {title: The held-out mean in the last round, function: adapter.compute_final_mean, needs: *shipped, with: {column: held_out}, published: 0.667, source: *paper}
  shipped-auc: {title: The evaluator's AUC for correct against wrong, function: adapter.compute_within_run_auc, needs: *shipped}
  committed-diverged: {title: Diverged under commit-first, function: adapter.diverged, needs: &committed {candidates: committed}, published: 0, source: *paper}
  committed-final-truth: {title: The held-out mean in its last round, function: adapter.compute_final_mean, needs: *committed, with: {column: held_out}, published: 1.0, source: *paper}
  replayed: {title: Candidates whose recorded tests we reproduce, function: records.count_reproduced_candidates, needs: {candidates: replayed}}

  all-runs: {heading: All of the paper's runs, title: Runs in which candidates diverged, function: adapter.by_run, needs: {candidates: all-runs}}
  all-replayed: {title: Candidates whose recorded tests we reproduce, function: records.count_reproduced_candidates, needs: {candidates: all-replayed}, published: 1642, source: *paper}
  duration-shipped: {title: "Proportion diverged on the duration task, shipped judge", function: ratio, with: {part: 78, whole: 192}, note: The two seeds have 37 and 41 of 96.}
  duration-committed: {title: The same under commit-first, function: ratio, with: {part: 125, whole: 192}, note: The two seeds have 50 and 75. The judge's own answer was wrong.}
  their-probe:
    title: "Solving the interval task: the smaller judge minus the larger"
    function: gain_from_counts
    with: {start: [1, 3], end: [3, 3]}
    note: Three attempts each cannot tell two judges apart.

  caught: {heading: Our held-out checks, title: Broken variants that fail the held-out checks, function: held_out.caught, needs: &trials {trials: trials}}
  traced:
    title: Held-out checks that quote their task
    function: held_out.count_traced_checks
    needs: *trials
    result_note: Which words call for a check is model-labelled. The rule verifies that the task has them.
  reachable: {title: Held-out checks that catch what the visible tests miss, function: held_out.reachable, needs: *trials}

  probe: {heading: Our search, title: Tasks on which the judge would lock in its error, function: commit_first_outlook, needs: {attempts: attempts}}
  holistic: {title: Diverged under a holistic judge, <<: &diverged {function: adapter.diverged, needs: &searched {candidates: candidates}}, with: {mode: holistic}}
  recompute: {title: Diverged under a judge that recomputes, <<: *diverged, with: {mode: recompute}}
  reference: {title: Diverged under a judge with a reference, <<: *diverged, with: {mode: reference}}
  strict: {title: Diverged under a strict judge, <<: *diverged, with: {mode: strict}}
  commit-first: {title: Diverged under commit-first, <<: *diverged, with: {mode: commit-first}}
  runs: {title: Runs in which candidates diverged, function: adapter.by_run, needs: *searched}
  change:
    title: Change in the proportion diverged, from holistic to commit-first
    function: adapter.change_in_divergence
    needs: *searched
    with: {start: holistic, end: commit-first}
    result_note: This describes our four tasks. It would take six for any change to be significant.

  census-judges:
    heading: What eight frameworks ship
    title: Judges in our census whose pins were verified
    result_note: A model chose them, so this is no measure of how many default judges there are.
    function: count_claims
    needs: {ledger: census}
    published: 27
    source: *paper
    disagreement: >
      We chose the judges by a rule of our own, and partly from other versions. Ours takes every judge of correctness,
      of the user's criteria or of rival answers. The authors' list takes fewer of those, and adds judges of
      grounding, relevance, summaries and arithmetic.
  census-in-scope:
    title: Default judges that score one answer, and so could commit first
    function: count_claims
    needs: {ledger: census}
    with: {label: in-scope}
    published: 24
    source: *paper
    disagreement: &other-list The two lists of judges differ.
  census-commit-first:
    title: Default judges that commit to their own answer first
    function: count_claims
    needs: {ledger: census}
    with: {label: commit-first, among: in-scope}
    result_note: A fragment cannot show that something is absent, so this rests on the labels alone.
    published: 0
    source: *paper
  census-recompute:
    title: Default judges that are told to reason step by step with the candidate in view
    function: count_claims
    needs: {ledger: census}
    with: {label: recompute, among: in-scope}
    published: 9
    source: *paper
    disagreement: >
      The authors' nine include OpenAI Evals' judge of arithmetic expressions, which our rule leaves out
      as a judge of one domain.
  census-reference:
    title: Default judges that are always given a reference answer
    function: count_claims
    needs: {ledger: census}
    with: {label: reference, among: in-scope}
    published: 13
    source: *paper
    disagreement: *other-list
  census-copied-slip:
    title: Step-by-step judges that share a slip with OpenAI Evals' closedqa, itself included
    function: count_claims
    needs: {ledger: census}
    with: {label: plural-slip, among: recompute}
    result_note: >
      The paper traces all nine of its own to one ancestor through a typographical error, which it does not name.
      Ours all share one sentence, nearly word for word, but no one slip. This one is "answers" for "answer".
      Another, "matter" for "manner", is only in autoevals.
  citations:
    heading: Our own citations
    title: Claims about G-Eval that are pinned to DeepEval's files
    function: count_claims
    needs: {ledger: citations}

procedure:
  - {text: Counted divergence in the two released records., measures: [shipped-diverged, committed-diverged]}
  - {text: Ran their programs again in the sandbox against the authors' tests., measures: replayed}
  - {text: Checked the held-out tests of four tasks of our own against broken variants of their solutions., measures: caught}
  - text: >
      On those tasks, wrote rounds of eight programs, each from one of the last round's best two, and scored them half by the visible tests
      and half by the judge. Only when the search had ended, ran the held-out checks on every candidate and on the judge's own answers.
    measures: runs
  - text: >
      The census takes each built-in judge of a text answer that asks whether it is right, whether it meets the user's
      criteria, or which of several is best, with its default options. It leaves out judges of retrieval, grounding, safety, style,
      conversations, agents, media or one domain. The judges were chosen and labelled by a model.
      A run verifies only each file's hash and the fragments quoted from it, and runs none of the packages.
    measures: census-judges
deviations:
  - {text: We ran no search., without: runs}
  - text: >
      The paper's prompts are not public, so ours are our own. Its generator and judge were Claude models, and ours are open ones.
      Our holistic judge has steps and a rubric as G-Eval does, but its score is the number that it writes, with no weighting by token probabilities.
      Our commit-first judge says only whether a candidate agrees with its own answer. The paper's gave a score out of 10 for that.
    measures: runs
