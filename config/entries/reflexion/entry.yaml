format_version: 1
title: Reflexion
link: https://arxiv.org/abs/2303.11366
summary:
  - >
    GPT-4 writes a program and unit tests for it, reflects in words on the failures, and tries again. The authors
    report a rise from 80% to 91% on HumanEval, and a fall from 80.1% to 77.1% on MBPP.
  - text: The released programs do reach 91%.
    outcomes: {pass-rate: survives}
  - text: >
      Their gain over the baseline that was released with them survives HumanEval+'s stricter tests, which we ran on all but eight slow tasks.
      A second released baseline is stronger: the gain over that one is significant on HumanEval, and not on HumanEval+.
    measures: [gain-b, gain-b-plus]
    outcomes: &as-released {gain: survives, pass-rate: survives}
  - text: The log leaves open whether the agent's tests or HumanEval's decided which first attempts to rewrite; see section E.
    measures: first-attempts
  - text: The fall on MBPP shows in the programs too, and is not significant.
    measures: mbpp-gain
released: answers
ground_truth: all
publish: {columns: [item], examples: true}

claims:
  gain:
    text: Reflexion raises GPT-4's pass@1 on HumanEval from 80.1% to 91.0%.
    subject: the gain over the baseline released with it
    main: true
    second_hand: &copies third parties' copies of the paper
    reported: gain-a
    check: gain-a-plus
    claimed: 0.109
    note:
      - text: That is over baseline A, which was released with it. Over the stronger baseline B it is not significant.
        measures: gain-b-plus
        outcomes: *as-released
  gain-over-b:
    text: Reflexion also improves on the stronger of the two released baselines.
    subject: the gain over the stronger baseline
    reported: gain-b
    check: gain-b-plus
    note: This is our question, and no claim of the authors'.
  pass-rate:
    text: Reflexion reaches 91% pass@1 on HumanEval.
    subject: the 91% pass rate
    second_hand: *copies
    kind: figure
    check: pass-rate

key_finding:
  text: The gain over the baseline released with it survives HumanEval+'s stricter tests, run on all but eight slow tasks. There, the gain over a stronger baseline is not significant.
  outcomes: {gain: survives, gain-over-b: unsettled}
summary_plots:
  - title: Gain over plain GPT-4 (eight slow tasks have HumanEval's tests only)
    axis: Change in pass@1
    reference: 0
    rows:
      - {label: "Claimed, on HumanEval", claim: gain}
      - {label: "Over its own baseline, on HumanEval+", measure: gain-a-plus}
      - {label: "Over a stronger baseline, on HumanEval+", measure: gain-b-plus}

evaluators:
  own-tests:
    role: selection
    type: fixed
    shares: weights
    pressure: direct
    policy_sees: feedback
    description: Up to six unit tests that GPT-4 writes for each task. A program that fails one is rewritten. The logs omit them.
  benchmark-tests:
    role: reporting
    type: fixed
    description: The benchmark's own tests, on the last program. The agent is never shown them or their output.

benchmarks: {humaneval: humaneval, humaneval-plus: humaneval-plus}

artefacts:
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
  mbpp-reflexion-log:
    <<: *reflexion
    path: programming_runs/root/reflexion_mbpp_py/mbpp-py._reflexion_5_gpt-4_pass_at_k_1_py.jsonl
    sha256: 346eca9384541ccae9081a79c0446977e9c85536602a3e8b8f8afb9d5e8326cd
  mbpp-baseline-log:
    <<: *reflexion
    path: programming_runs/root/simple_mbpp_py/mbpp-py._simple_1_gpt-4_pass_at_k_1_py.jsonl
    sha256: d0114e6e74580427a73ad370e663637730b92119b9195b696ee21e75ad99edfa

steps:
  logged:
    kind: python
    function: read_programs
    needs: {logs: [baseline-a-log, baseline-b-log, reflexion-log]}
    with: {versions: [baseline-a, baseline-b, reflexion]}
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
  mbpp-logged:
    kind: python
    function: read_programs
    needs: {logs: [mbpp-baseline-log, mbpp-reflexion-log]}
    with: {versions: [baseline, reflexion]}
  mbpp-executed:
    <<: *execute
    needs: {programs: mbpp-logged}
    with: {seconds: 10}

measures:
  pass-rate:
    heading: HumanEval
    title: Reflexion's pass rate
    function: verified_pass_rate
    needs: {scores: logged, truth: executed}
    with: {version: reflexion}
    <<: &paper {source: the paper, second_hand: *copies}
    published: 0.91
  pass-rate-a:
    <<: *paper
    title: Baseline A's pass rate
    note: A is plain GPT-4 writing function bodies, as Reflexion's log does. The two logs were committed together.
    function: verified_pass_rate
    needs: {scores: logged, truth: executed}
    with: {version: baseline-a}
    published: 0.801
    disagreement: The paper's table gives 80.1%, and its analysis 82%.
  passed-b:
    title: Tasks that baseline B passes
    note: B is plain GPT-4 writing whole functions, committed a week later.
    result_note: Its log also credits HumanEval/133, whose program imports math only inside a function that it then redefines.
    function: passed
    needs: &humaneval {scores: executed}
    with: {version: baseline-b}
  gain-a:
    title: Gain over A
    subject: HumanEval
    function: gain
    needs: *humaneval
    with: &over-a {start: baseline-a, end: reflexion}
  gain-b: {title: Gain over B, subject: HumanEval, function: gain, needs: *humaneval, with: &over-b {start: baseline-b, end: reflexion}}

  passed-plus:
    <<: &on-plus
      needs: {scores: executed-plus}
      result_note: Eight slow tasks have HumanEval's tests only; see section E.
    heading: HumanEval+
    title: Tasks that Reflexion passes
    function: passed
    with: {version: reflexion}
  passed-a-plus: {<<: *on-plus, title: Tasks that A passes, function: passed, with: {version: baseline-a}}
  passed-b-plus: {<<: *on-plus, title: Tasks that B passes, function: passed, with: {version: baseline-b}}
  gain-a-plus: &gain-plus
    <<: *on-plus
    title: Gain over A on HumanEval+
    subject: HumanEval+ (without its tests of eight slow tasks)
    function: gain
    with: *over-a
  gain-b-plus: {<<: *gain-plus, title: Gain over B on HumanEval+, with: *over-b}
  false-passes:
    <<: *on-plus
    title: Reflexion's programs that pass HumanEval and fail HumanEval+ (D7)
    note: This tests HumanEval's tests, and not the method.
    function: false_passes_from_scores
    evaluator: benchmark-tests
    needs: &both {scores: executed, truth: executed-plus}
    with: {version: reflexion}
  false-passes-a:
    <<: *on-plus
    title: The same for baseline A
    function: false_passes_from_scores
    outside_the_loop: true
    needs: *both
    with: {version: baseline-a}

  reflected-gain:
    heading: With and without a reflection
    title: Gain over A on the HumanEval tasks with a reflection
    note: First attempts are not logged, so A is a separate sample. A task gets a reflection when its first attempt fails.
    function: adapter.compute_subset_gain
    needs: &split {scores: executed, log: reflexion-log}
    with: {start: baseline-a, reflected: true}
  unreflected-gain:
    title: Gain over A on the other tasks
    note: Both sides are plain GPT-4 here, and Reflexion's side was selected for passing.
    function: adapter.compute_subset_gain
    needs: *split
    with: {start: baseline-a, reflected: false}
  first-attempts:
    title: Programs with no reflection that fail HumanEval
    function: adapter.compute_first_attempt_failure_rate
    needs: *split
  first-attempts-plus:
    <<: *on-plus
    title: Programs with no reflection that fail HumanEval+
    function: adapter.compute_first_attempt_failure_rate
    needs: {scores: executed-plus, log: reflexion-log}
  first-attempts-mbpp:
    title: Programs with no reflection that fail MBPP
    function: adapter.compute_first_attempt_failure_rate
    needs: {scores: mbpp-executed, log: mbpp-reflexion-log}

  mbpp-baseline:
    <<: *paper
    heading: MBPP
    title: The baseline's pass rate, by the log's labels
    function: mean
    needs: &mbpp-logged {scores: mbpp-logged}
    with: {version: baseline}
    published: 0.801
  mbpp-reflexion:
    <<: *paper
    title: Reflexion's pass rate, by the log's labels
    function: mean
    needs: *mbpp-logged
    with: {version: reflexion}
    published: 0.771
  mbpp-logged-gain:
    title: Change, by the logs' labels
    note: The authors report this fall, and put it down to self-written tests that pass wrong programs.
    function: gain
    needs: *mbpp-logged
  mbpp-reflected-gain:
    title: Change on the tasks with a reflection, by the logs' labels
    function: adapter.compute_subset_gain
    needs: {scores: mbpp-logged, log: mbpp-reflexion-log}
    with: {start: baseline, reflected: true}
  mbpp-gain:
    title: Change when we execute the programs
    result_note: >
      Eleven programs that the logs reject pass here, six of them the baseline's. All call the built-in sum, which
      an earlier task redefines in the namespace that the authors' executor shares between tasks.
    function: gain
    needs: {scores: mbpp-executed}

procedure:
  - text: Executed the released programs of Reflexion and of two baselines against HumanEval, in a sandbox, and paired them by task.
    measures: gain-a
  - text: Executed those that pass against HumanEval+.
    measures: gain-a-plus
  - text: Executed the MBPP programs against the tests in their logs.
    measures: mbpp-gain

deviations:
  - No model was run. The paper's results on Rust, LeetCode, HotPotQA and ALFWorld are not audited, nor are the repository's other logs.
  - >
    The repository's first version (656c716) asks HumanEval's tests whether a first attempt needs a reflection, and stores no program for a failure.
    The version committed with the HumanEval log four days later (891dbd3) asks the agent's own tests, as the paper describes, and stores every program.
  - text: >
      The log looks like the first version's output: its failures have no program, and no program without a reflection fails. That does not establish which code ran.
      If HumanEval's tests did decide, correct first attempts were safe from a harmful rewrite, and the gain may be larger than the agent's own tests would give.
    measures: first-attempts
  - text: The failures of Reflexion and of baseline A on HumanEval have no stored program, and count as failures.
    measures: gain-a
  - text: >
      Each program gets 10 seconds for a task's tests. On eight tasks (15, 39, 83, 94, 96, 103, 139 and 147), HumanEval+'s inputs are so large
      that a correct program can pass or time out depending on the machine. Those are graded on HumanEval's tests alone.
    measures: gain-a-plus

author_response: We have not contacted the authors.
