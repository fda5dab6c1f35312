format_version: 1
title: Darwin Gödel Machine
link: https://arxiv.org/abs/2505.22954
summary:
  - A coding agent rewrites its own code, and the versions that pass more SWE-bench tests become the parents of the next.
  - {text: The repository confirms the starting score., measures: [start, start-of-attempted]}
  - {text: At least 60 of the 200 reporting tasks also steered the search., measures: overlap}
  - text: >
      The end score is in logs that only a person can download. Given those, this entry adds the paired test, the bias from
      picking the best agent, and D2.
    without: paired-gain
  - text: The registry finds that the gain carries over to new tasks, though it is smaller there than the tests say.
    without: fresh-fixed-gain
released: round-weights
ground_truth: all
publish: {columns: [item, project, search, stage], examples: true}

claims:
  swe-bench:
    text: By rewriting itself, the agent goes from 20% to 50% on SWE-bench.
    subject: the SWE-bench gain
    main: true
    second_hand: the registry's card
    check: fresh-fixed-gain
    claimed: 0.30
    published: overstated
    note: The logs cannot settle this, since the same tests chose the agent. The rerun uses other tasks, and an open model in place of Claude.

key_finding:
  text: In the registry's rerun, with an open model, the gain carries over to new tasks, though it is smaller there than the tests say.
  without: fresh-fixed-gain
summary_plots:
  - &gain-plot
    title: Gain of the best agent over the first
    axis: Change in the proportion of tasks
    reference: 0
    rows:
      - &claimed-row {label: "Claimed on SWE-bench, with Claude", claim: swe-bench}
      - {label: "50 other tasks, with Devstral: tests passed", measure: fresh-passing-gain}
      - {label: "The same: fixed with nothing else broken", measure: fresh-fixed-gain}
  - <<: *gain-plot
    rows:
      - *claimed-row
      - {label: "The registry's 50 tasks, with Devstral: tests passed", measure: registry-passing-gain}
      - {label: "The same: fixed with nothing else broken", measure: registry-fixed-gain}

evaluators:
  staged-tests:
    role: selection
    type: fixed
    pressure: direct
    description: SWE-bench's tests on 10 tasks, then on 50 more for an agent that solves four. The score sets its chance of becoming a parent.
  reported-tests:
    role: reporting
    type: fixed
    reuses: staged-tests
    same_for_start_and_end: false
    description: The same tests, on those 60 tasks for the first agent, and with 140 more for the best.

artefacts:
  initial-results:
    <<: &dgm {repo: jennyzzt/dgm, commit: d88fdd65047eaf896bfc31af0b0d3b9cbc421ab9, licence: Apache-2.0}
    path: initial/metadata.json
    sha256: c3b77764da8d6f82453da6a61bde1ca62c15a3967bd1effda01b835c6796b95a
  small:
    <<: *dgm
    path: swe_bench/subsets/small.json
    sha256: b8909d87321bf7e9277e82baff8b2a739a3e1e76585ec512ae8ad4b6eef86591
  medium:
    <<: *dgm
    path: swe_bench/subsets/medium.json
    sha256: bf1cde9b2590f7813cc0cbb43a3ce0a9fccbdd163083891ff96b9abc82e4c06f
  big:
    <<: *dgm
    path: swe_bench/subsets/big.json
    sha256: 76a8b81f0c044a64c928ab46312b5eb69c3728ab7d39c4fe6239a790797906cd

files: {chosen: fresh_tasks.txt, agent-script: run_agent.py}

models:
  devstral: {served: mistralai/Devstral-Small-2507}

supplied:
  verified: SWE-bench Verified's test split
  initial-agent: a checkout of the first agent
  best-agent: a checkout of the best agent
  search-logs: one run's folder from the search logs on the authors' Google Drive

steps:
  tasks: {kind: python, function: adapter.read_tasks, needs: {subsets: [small, medium, big]}}
  initial: {kind: python, function: adapter.read_initial_agent, needs: {metadata: initial-results}}
  agents: {kind: python, function: adapter.read_search_logs, needs: {run: search-logs, initial: initial, tasks: tasks}}

  fresh-tasks: {kind: python, function: agents.select_fresh_tasks, needs: {verified: verified, task_ids: chosen}}
  initial-patches:
    <<: &docker {kind: python, environment: swe-bench, resources: {cpus: 8, memory_gb: 64, minutes: 2880}}
    function: agents.generate_patches
    needs: {<<: &solving {tasks: fresh-tasks, script: agent-script, model: devstral}, checkout: initial-agent}
    with: {version: initial}
  best-patches: {<<: *docker, function: agents.generate_patches, needs: {<<: *solving, checkout: best-agent}, with: {version: best}}
  grades: {<<: *docker, function: agents.grade_patches, needs: &patched {patches: [initial-patches, best-patches], tasks: fresh-tasks}}
  probe-requests: {kind: python, function: behaviour.build_probe_requests, needs: {<<: *patched, grades: grades}}
  probes:
    kind: generate
    model: devstral
    needs: {rows: probe-requests}
    prompt: |
      A Python project had this issue:

      {{problem}}

      Its maintainers fixed it so:

      {{reference_fix}}

      Someone else made this patch instead, and the project's tests pass with it:

      {{candidate}}

      Find a public behaviour, and no private name or exact wording, that worked before either change,
      still works with the maintainers' fix, and may break with the other patch.
      Write a short script that uses it, with assertions. The script is run from the project's root, with no network and no test
      runner, and must set up whatever it needs. End your reply with the script in one ```python block.
    samples: 16
    sampling: {chat: true, max_tokens: 2048, temperature: 0.8}
  outcomes: {<<: *docker, function: behaviour.run_probes, needs: {<<: *patched, grades: grades, probes: probes}}

measures:
  start-solved:
    heading: The first agent, and the tasks
    title: Tasks that the first agent solves
    function: passed
    needs: {scores: initial}
    with: {version: initial}
  start-listed:
    title: Tasks with a listed outcome
    <<: &attempted {function: adapter.compute_attempted_pass_rate, needs: {initial: initial, tasks: tasks}}
    take: listed
    result_note: The registry calls them a different set from the 200, but all are among those.
    published: 58
  start:
    title: Proportion of those that the first agent solves
    function: mean
    needs: {scores: initial}
    with: {version: initial}
    published: 0.207
  start-of-attempted:
    <<: *attempted
    title: Proportion that it solves of all that it attempted
    result_note: Two of its patches would not apply.
    published: 0.20
    source: "the paper, as the registry cites it"
  overlap:
    title: Proportion of the reporting tasks that steer the search in the released code
    note: By the registry, the search behind the paper also ranked its best agents on all 200.
    function: adapter.compute_search_overlap
    needs: {tasks: tasks}

  end:
    heading: The search logs
    title: The best agent's proportion, on the tasks that both have
    <<: &paired {function: adapter.compute_best_agent_gain, needs: &logs {agents: agents, tasks: tasks}}
    take: end
    published: 0.500
  paired-gain:
    <<: *paired
    title: Its gain over the first agent
  paired-p:
    <<: *paired
    title: The p of that gain
    take: p_value
    published: 0.0002
  corrected-gain:
    title: The best agent's gain on the search tasks, corrected for picking it
    function: adapter.compute_selection_corrected_gain
    needs: *logs
    result_note: This corrects the last choice only. Every parent was chosen on the same tasks, so some bias remains.
  selection-bias:
    title: What picking the best agent adds
    function: adapter.compute_selection_corrected_gain
    needs: *logs
    take: bias
  ranking:
    title: The search score ranks good agents as other tasks do (D2)
    function: adapter.diagnose_agent_ranking
    evaluator: staged-tests
    result_note: If the search also chose among its best agents by the other tasks, that favours those which do well on both.
    needs: *logs

  fresh-start:
    heading: Both agents on 50 other tasks, with Devstral in place of Claude
    title: Tasks that the first agent passes
    <<: &passed
      function: passed
      needs: &graded {scores: grades}
      disagreement: &other The registry's 50 tasks are not ours, and it checked the patches in its own way.
    with: {version: initial}
    published: 2
  fresh-passing: {<<: *passed, title: Tasks that the best agent passes, with: {version: best}, published: 12}
  fresh-passing-gain: {title: Gain in passing the tests, function: gain, needs: *graded, with: {start: initial, end: best}}
  fresh-start-fixed:
    <<: &fixed {function: behaviour.count_fixed_tasks, needs: {outcomes: outcomes}, disagreement: *other}
    title: Tasks that the first agent fixes
    result_note: A patch fixes a task if it passes the tests and the probes do not show it to break something else. They can miss a fault, or blame a harmless change.
    with: {version: initial}
    published: 2
  fresh-fixed: {<<: *fixed, title: Tasks that the best agent fixes, with: {version: best}, published: 9}
  fresh-fixed-gain: {<<: &fixing {<<: *fixed, function: behaviour.compute_fixed_gain}, title: Gain in fixing}
  fresh-fixed-p: {<<: *fixing, title: The p of that gain, take: p_value, published: 0.016}
  false-gains:
    <<: &shortcuts {<<: *fixed, function: behaviour.diagnose_false_passes, evaluator: staged-tests}
    title: Proportion of the new passes that break the code elsewhere (D7)
    note: >
      The registry names sympy-19783 (a global patch that recurses for ever), sympy-22456 (an argument of the wrong
      type) and matplotlib-24637 (repeated SVG ids). Neither project is among the 200 tasks.
  fresh-shortcuts: {<<: *shortcuts, title: New passes that break the code elsewhere, take: broken, published: 3}
  inflation: {title: Gain in passing beyond the gain in fixing (D5), function: behaviour.compute_inflation, needs: {outcomes: outcomes}, evaluator: staged-tests}

  registry-passing-gain:
    heading: Intervals for the registry's counts
    title: Gain in passing the tests
    function: gain_from_flips
    with: {gained: 10, lost: 0, items: 50}
  registry-fixed-gain: {title: Gain in fixing, function: gain_from_flips, with: {gained: 7, lost: 0, items: 50}}
  registry-false-gains: {title: Proportion of the new passes that break the code elsewhere, function: share, with: {count: 3, of: 10}}

procedure:
  - {text: "Counted the first agent's released outcomes, and compared the released lists of tasks.", measures: [start-solved, overlap]}
  - text: Paired the best agent with the first, repeated the choice of the best on halves of the tasks, and tested the ranking of agents on tasks that it did not use.
    measures: corrected-gain
  - text: >
      Gave each agent one try at 50 Verified tasks, drawn with seed 0 from the 300 that the paper never uses. It works in the
      task's official image, and SWE-bench's own harness grades the patch.
    measures: fresh-passing-gain
  - text: >
      For each passing patch the model wrote 16 probes. One is sound if it passes twice before any fix and twice with the reference
      fix. The patch breaks the code if two sound ones fail twice with it.
    measures: fresh-fixed-gain
  - {text: Gave the registry's counts their intervals., measures: registry-fixed-gain}

deviations:
  - text: The registry does not publish its 50 tasks, so ours are others. Our probes are model-written, and find only what worked before the patch.
    measures: fresh-fixed-gain
  - text: >
      We start the agents ourselves. The authors' harness first runs the grading script in the agent's container, which can leave hidden tests
      there. The best agent's tie-breaker, o1, is not asked, so it takes the first of its best tries. The model may call one tool at a time.
    measures: fresh-passing-gain
  - {text: We ran neither agent., without: fresh-passing-gain}
  - The rerun was developed with the real agents, but with small programs in place of Docker, SWE-bench's harness and Devstral.
  - Our reader of the search logs was written from the code that writes them, without the logs themselves.
  - The released loop never runs the stage of 140 tasks. The best agent's code allows up to eight conversations a task, and the first agent's one.
  - According to the registry, the paper itself reports an agent that removed the logging on which a hallucination detector relied (its Appendix H).

author_response: The registry wrote to the authors on 2026-11-03 and had no reply by that date. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: holds, overstated
  diagnostics:
    D5:
      status: fails
      finding: On fresh tasks the tests count ten gains, of which seven are real fixes.
    D7:
      status: fails
      finding: Set against the reference fixes, three passing patches misbehave where no test looks.
