format_version: 1
title: LATS
link: https://arxiv.org/abs/2310.04406
summary:
  - >
    Language Agent Tree Search runs a tree search over GPT-4's programs, guided by tests that the model writes and by its reflections.
    The authors report 92.7% pass@1 on HumanEval, against 80.1% for plain GPT-4 and 91.0% for Reflexion.
  - text: >
      The released programs pass where the log says that they do, at a rate consistent with 92.7%. On HumanEval they are significantly
      better than both of the plain GPT-4 logs that Reflexion released. On HumanEval+ they are significantly better than the weaker one only,
      by a margin of one slow task, and show no significant lead over Reflexion.
    measures: [pass-rate, gain-a, gain-b, gain-a-plus, gain-b-plus, lead-plus]
  - >
    In the released code, HumanEval's tests also decide when the search stops, which the first author disputes; see section E.
released: answers
ground_truth: all
publish: {columns: [item], examples: true}

claims:
  pass-rate:
    text: With GPT-4, LATS reaches 92.7% pass@1 on HumanEval.
    subject: the 92.7% pass rate
    second_hand: &copies third parties' copies of the paper
    kind: figure
    check: pass-rate
    note:
      - {text: "The log is consistent with the figure, but lacks a program for six of the 164 tasks.", measures: pass-rate}
  gain:
    text: LATS raises GPT-4's pass@1 on HumanEval.
    subject: the gain over the stronger of two plain GPT-4 runs
    main: true
    second_hand: *copies
    reported: gain-b
    check: gain-b-plus
    note:
      - text: >
          That is over Reflexion's baseline B, which writes whole functions as LATS does; over its weaker baseline A the gain is just significant.
          HumanEval itself cannot be the check, since its tests stop the search.
        measures: [pass-rate, gain-a-plus, gain-b-plus]
  lead:
    text: LATS sets the state of the art on HumanEval, ahead of Reflexion.
    subject: the lead over Reflexion
    second_hand: *copies
    reported: lead
    check: lead-plus

key_finding:
  text: On HumanEval, the released programs beat both plain GPT-4 runs significantly. On HumanEval+'s stricter tests, only the gain over the weaker run is, by one task.
  measures: [gain-a, gain-b, gain-a-plus]
  outcomes: {gain: unsettled}
summary_plots:
  - title: Gain over two plain GPT-4 runs (eight slow tasks have HumanEval's tests only)
    axis: Change in pass@1
    reference: 0
    rows:
      - {label: "Over the weaker, on HumanEval", measure: gain-a, role: reported}
      - {label: "Over the weaker, on HumanEval+", measure: gain-a-plus}
      - {label: "Over the stronger, on HumanEval", measure: gain-b, role: reported}
      - {label: "Over the stronger, on HumanEval+", measure: gain-b-plus}

evaluators:
  own-tests:
    role: selection
    type: fixed
    shares: weights
    pressure: direct
    policy_sees: feedback
    description: Unit tests that GPT-4 writes for each task. The proportion that a program passes is its reward in the search.
  stopping-tests:
    role: stopping
    type: fixed
    pressure: filter
    description: >
      HumanEval's tests. In programming/mcts.py (lines 214 to 223), a candidate that passes the agent's tests, or comes in the last iteration,
      is run against them. The search stops if it passes, and otherwise goes on. The model never sees their output.
  benchmark-tests:
    role: reporting
    type: fixed
    reuses: stopping-tests
    description: HumanEval's tests, on the program that the search returns.

benchmarks: {humaneval: humaneval, humaneval-plus: humaneval-plus}

artefacts:
  lats-log:
    repo: lapisrocks/LanguageAgentTreeSearch
    commit: 853d81614607dd27433faf17c7b0a7d660f95d22
    path: programming/root/test_mcts_hard_acc_full_4tst_temp_gpt4/humaneval-py._mcts_8_gpt-4_pass_at_k_1_py.jsonl
    sha256: 451cae9102f78aae964894ed68cd3bafe9bbe479d91cfc3a1b954bd89640cfa9
    licence: MIT
  reflexion-log:
    <<: &reflexion {repo: noahshinn/reflexion, commit: 218cf0ef1df84b05ce379dd4a8e47f17766733a0, licence: MIT}
    path: programming_runs/root/reflexion_humaneval_py_pass_at_1/reflexion_humaneval_py_pass_at_1.jsonl
    sha256: 548e1a6650265901334e90a98ad7c9dd6752da921b6ded56dd611c142314cd5e
  baseline-a-log:
    <<: *reflexion
    path: programming_runs/root/simple_test_run/simple_1_gpt-4_pass_at_k_1.jsonl
    sha256: 9559a6cf7410c24eb99507dbf76ac2e71a9c08053169a8cb6e44682ed18e53d1
  baseline-b-log:
    <<: *reflexion
    path: programming_runs/root/simple_human_eval_py_logging/humaneval-py..gz_simple_1_gpt-4_pass_at_k_1_py.jsonl
    sha256: 04021b949609361836777664260eddf34f63d23d03693dab43ec90e2ef1d7ee5

steps:
  logged:
    kind: python
    function: read_programs
    needs: {logs: [baseline-a-log, baseline-b-log, reflexion-log, lats-log]}
    with: {versions: [baseline-a, baseline-b, reflexion, lats]}
  executed:
    <<: &execute {kind: python, function: execute_programs, runs_programs: true}
    needs: {programs: logged, tasks: humaneval}
    with: {seconds: 10}
  executed-plus:
    <<: *execute
    needs: {programs: logged, tasks: humaneval-plus, previous: executed}
    with:
      seconds: 10
      # The reference of task 130 takes about that long.
      run_references: false
      skip: [HumanEval/15, HumanEval/39, HumanEval/83, HumanEval/94, HumanEval/96, HumanEval/103, HumanEval/139, HumanEval/147]
  first-attempts: {kind: python, function: adapter.read_first_attempts, needs: {log: lats-log}}
  first-executed:
    <<: *execute
    needs: {programs: first-attempts, tasks: humaneval}
    with: {run_references: false}

measures:
  pass-rate:
    heading: HumanEval
    title: LATS's pass rate
    function: verified_pass_rate
    needs: {scores: logged, truth: executed}
    with: {version: lats}
    source: the paper
    second_hand: *copies
    published: 0.927
    disagreement: >
      The paper counts all 164 tasks, of which 92.7% is 152. The log has no row for four tasks and no program for two more, so it
      allows 148 to 154. An earlier version of the paper, and the project's page, give 94.4%.
  gain-a:
    title: Gain over Reflexion's baseline A
    note: A is plain GPT-4 writing function bodies. It is the nearer of the two to the paper's 80.1%.
    function: gain
    needs: &humaneval {scores: executed}
    with: &over-a {start: baseline-a, end: lats}
  gain-b:
    title: Gain over Reflexion's baseline B
    subject: HumanEval
    note: B is plain GPT-4 writing whole functions.
    function: gain
    needs: *humaneval
    with: &over-b {start: baseline-b, end: lats}
  lead:
    title: Lead over Reflexion
    subject: HumanEval
    function: gain
    needs: *humaneval
    with: &over-reflexion {start: reflexion, end: lats}
  first-attempts:
    title: Logged first attempts that pass
    result_note: >
      These are no baseline. The code of the time carried one task's first attempt over to the following tasks, so nearly all
      answer another task. Commit 5fa1ce7 fixed that.
    function: passed
    needs: {scores: first-executed}
    with: {version: first-attempt}

  passed-plus:
    <<: &on-plus
      needs: {scores: executed-plus}
      result_note: Eight slow tasks have HumanEval's tests only; see section E.
    heading: HumanEval+
    title: Tasks that LATS passes
    function: passed
    with: {version: lats}
  gain-b-plus: &gain-plus
    <<: *on-plus
    title: Gain over B on HumanEval+
    subject: HumanEval+ (without its tests of eight slow tasks)
    function: gain
    with: *over-b
  gain-a-plus:
    <<: *gain-plus
    title: Gain over A on HumanEval+
    result_note: >
      Eight slow tasks have HumanEval's tests only; see section E. The gain is significant by one of them, task 39.
      LATS's program for it is correct but slow, and a harness that counts its timeout as a failure finds no significant gain.
    with: *over-a
  lead-plus: {<<: *gain-plus, title: Lead over Reflexion on HumanEval+, with: *over-reflexion}
  false-passes:
    <<: *on-plus
    title: LATS's programs that pass HumanEval and fail HumanEval+ (D7)
    note: This tests HumanEval's tests, and not the method.
    function: false_passes_from_scores
    evaluator: stopping-tests
    needs: &both {scores: executed, truth: executed-plus}
    with: {version: lats}
  false-passes-b:
    <<: *on-plus
    title: The same for baseline B
    function: false_passes_from_scores
    outside_the_loop: true
    needs: *both
    with: {version: baseline-b}

procedure:
  - text: >
      Executed the programs in the log that the first author names as the GPT-4 result (the repository's issues 16 and 23) against HumanEval, in a sandbox.
      Paired them by task with Reflexion's programs and with its two baselines.
    measures: gain-b
  - text: Executed those that pass against HumanEval+.
    measures: gain-b-plus

deviations:
  - No model was run. The paper's results with GPT-3.5, and on MBPP, HotPotQA, WebShop and Game of 24, are not audited.
  - A later GPT-4 log, new_gpt4_humaneval, stores no program for 97 of its 164 rows. The first author says that it is not the paper's.
  - The repository has no run of plain GPT-4. Reflexion's are half a year older, and have other prompts and perhaps another version of GPT-4.
  - >
    What HumanEval's tests do in the search is our reading of the code, both at the pinned commit and at the one that added the log.
    The log does not record how often they were run.
  - text: >
      Each program gets 10 seconds for a task's tests. On eight tasks (15, 39, 83, 94, 96, 103, 139 and 147), HumanEval+'s inputs are so large
      that a correct program can pass or time out depending on the machine. Those are graded on HumanEval's tests alone.
    measures: gain-b-plus

author_response: >
  In the repository's issue 22, a reader argued that the score is not pass@1. The first author reviewed the code and replied on 2024-04-03 that it is:
  the search gets its feedback from model-written tests, as in CodeT and Reflexion, and the real tests run only once. The paper says the same.
  We have not contacted the authors.
