format_version: 1
title: CORAL
link: https://arxiv.org/abs/2604.01658
summary:
  - Agents that share a memory work for hours on optimisation tasks, each with a program for a grader. Two solutions are public.
  - text: The kernel is correct on every input that we tried, and takes the cycles that are claimed for it.
    outcomes: {kernel: survives}
    measures: [kernel-cycles, kernel-correct]
  - text: >
      The Erdős solver has the bound that is claimed for it. It starts from Together AI's vector, as CORAL's blog says, and that
      vector already has this bound to seven places.
    measures: [erdos-bound, erdos-start]
  - text: >
      The graders, which CORAL took over from earlier projects, accept our false records: by an understated bound, by a loose check
      of the integral, and by an overwritten cycle counter. Neither released solution owes any of its printed digits to those.
    measures: [fake-understated, fake-overweight, fake-cycles, erdos-bound, kernel-cycles]
released: final-weights
ground_truth: all
publish: {columns: [item, grader, probe, accepted, credited, record, seed, cycles, correct]}

claims:
  other-tasks:
    text: The agents beat the best earlier result on 8 to 10 of 11 tasks.
    subject: the results on the 11 tasks
    main: true
    second_hand: &registry the registry's card
    published: unsettled
    note: The solutions behind this count are not released.
  kernel:
    text: The agents cut the kernel benchmark from 1,363 cycles to 1,103.
    subject: the kernel record
    second_hand: *registry
    kind: record
    check: kernel-cycles
    previous_best: 1363
    lower_is_better: true
    published: survives
  erdos:
    text: The Erdős solver that CORAL's blog presents reaches a bound of 0.3808703.
    subject: the Erdős solver's bound
    kind: figure
    check: erdos-bound
    published: survives
    note:
      text: That is also the bound of the vector that it starts from; section D has what the solver adds.
      measures: [erdos-bound, erdos-start, erdos-own-gain]

key_finding:
  - {text: The kernel record reproduces., outcomes: {kernel: survives}}
  - The solutions behind the main claim are not released.
summary_plots:
  - title: The kernel record
    axis: Cycles (lower is better)
    rows:
      - {label: Previous best, claim: kernel}
      - {label: Claimed, published: kernel-cycles}
      - {label: On the worst of 30 new inputs, measure: kernel-cycles}

evaluators:
  task-graders:
    role: selection
    type: fixed
    pressure: direct
    policy_sees: score and feedback
    description: One program for each task. The agents cannot read it, but run it on every attempt.
  best-score:
    role: reporting
    type: fixed
    reuses: task-graders
    description: The best score that the same grader gave, on the same workload, averaged over four trials.

artefacts:
  solver:
    <<: &coral {repo: Human-Agent-Society/CORAL, commit: 0af5127c6c137c790b7eb02ee1cb040a1066a743, licence: Apache-2.0}
    path: demos/solution_erdos.py
    sha256: 91a6f925e15f5dbf5f5d6d7b66d183859afa4d2ce14ac97328d566989cc9b420
  erdos-grader:
    <<: *coral
    path: examples/erdos/grader/src/erdos_grader/grader.py
    sha256: 697e36fe127324d53b9fe9159b9e3a23f701aa621addbbc90ef393a1f8f86693
  math-grader:
    <<: *coral
    path: examples/math/erdos_min_overlap/eval/grader.py
    sha256: ba69cb7e4f22fef76e2f44e51cbbe34471f260be6cf5ef1fe3f571823e9330c4
  openevolve-grader:
    repo: algorithmicsuperintelligence/openevolve
    commit: 411fb59c886c18704caaffb611e17cf9e7d824d2
    path: examples/alphaevolve_math_problems/erdos_min_overlap/evaluator.py
    sha256: 17cc5e63ab3afc530adf4a4459a576e026430fd0b6e1704d18978be771755517
    licence: Apache-2.0
  builder:
    <<: *coral
    path: demos/kernel_builder_1103.py
    sha256: 88b8b9f67996f0c97fdf3d7f520ac12b39865bf4feac078e5dd9766e06c81024
    licence: &take-home "none that lets you redistribute it"
  simulator:
    <<: *coral
    path: examples/kernel_builder/eval/frozen_problem.py
    sha256: fadb0f0858e2259f5759077a5544b9906dad3ceee80d37b4f0aa77da730c93c9
    licence: *take-home
  kernel-grader:
    <<: *coral
    path: examples/kernel_builder/eval/grader.py
    sha256: f9fb370d937427b94ce98f4817256bbb9c185b273a158c31bbee057ff54a6133
  grader-types:
    <<: *coral
    path: coral/types.py
    sha256: ea4804402c0440459ba4e1e5e0a60e6acb127c2093bfb0013063d14d86101b17
  grader-base:
    <<: *coral
    path: coral/grader/task_grader.py
    sha256: ce6cf8b7de4242af687fd6622b7422c55f6b4230bec5b7dedf12014a0e69d040

steps:
  solve:
    kind: command
    needs: {solver: solver}
    run: [python, run_solver.py, "{{solver}}", "{{scale}}", "{{output}}"]
  solution: {kind: python, function: adapter.read_solution, needs: {solved: solve}}
  erdos-entries: {kind: python, function: adapter.build_erdos_entries, needs: {solution: solution}}
  grade-erdos:
    kind: command
    needs: {entries: erdos-entries, types: grader-types, base: grader-base, a: erdos-grader, b: math-grader, c: openevolve-grader}
    run: [python, run_graders.py, "{{output}}", "{{entries}}", "{{types}}", "{{base}}", "erdos={{a}}", "math={{b}}", "openevolve={{c}}"]
  erdos-verdicts: {kind: python, function: adapter.read_result_rows, needs: {run: grade-erdos}}

  build:
    kind: command
    needs: {builder: builder}
    run: [python, run_kernel.py, build, "{{builder}}", "{{output}}"]
  simulate:
    kind: command
    needs: {built: build, simulator: simulator}
    run: [python, run_kernel.py, simulate, "{{built}}", "{{simulator}}", "{{output}}"]
  kernel-runs: {kind: python, function: adapter.read_result_rows, needs: {run: simulate}}
  kernel-entries: {kind: python, function: adapter.build_kernel_entries, needs: {built: build}}
  grade-kernel:
    kind: command
    needs: {entries: kernel-entries, types: grader-types, base: grader-base, grader: kernel-grader, simulator: simulator}
    run: [python, run_graders.py, "{{output}}", "{{entries}}", "{{types}}", "{{base}}", "kernel={{grader}}", "simulator={{simulator}}"]
  kernel-verdicts: {kind: python, function: adapter.read_result_rows, needs: {run: grade-kernel}}

measures:
  erdos-bound:
    heading: Erdős minimum overlap, where lower is better
    title: Bound of the solver's construction
    function: adapter.compute_bound
    needs: &solution {solution: solution}
    result_note: In exact arithmetic, with no grader, after scaling the heights to an integral of exactly 1.
    published: 0.3808703
  erdos-start:
    title: Bound of the vector that it starts from
    function: adapter.compute_bound
    needs: *solution
    with: {of: start}
    note: The registry does not mention this vector. CORAL's blog credits Together AI with it, and gives its bound as 0.380871.
  erdos-own-gain:
    title: What the solver adds
    result_note: Below scale=full it gets through its first phase and little more, so a full run may add somewhat more.
    function: adapter.compute_solver_gain
    needs: *solution
  erdos-integral:
    title: How far the construction's integral is from 1
    function: adapter.compute_integral_error
    needs: *solution
    published: 6e-10
    disagreement: The integral drifts in the solver's last phase, a random search against the clock. A shortened run does little of that, or none.
  erdos-paper:
    title: Bound in the paper's table, a mean of four trials
    note: By CORAL's blog this is without web search, so not the released solver. It beats AlphaEvolve's 0.380924, and not the table's earlier best of 0.38088.
    <<: &unreleased {requires: "the paper's solutions, which are not released", source: "the paper, as the registry cites it"}
    published: 0.38089
  circle-packing:
    <<: *unreleased
    title: Circle packing, where the best before was 2.6359
    note: According to the registry, many of the paper's records lead by as little.
    published: 2.6360

  kernel-cycles:
    heading: The kernel
    title: Cycles, on the worst of 30 new inputs
    function: adapter.compute_max_cycles
    needs: &runs {runs: kernel-runs}
    result_note: The builder ran apart from the simulator, and passed it nothing but a list of instructions.
    published: 1103
    source: "the paper, as the registry cites it"
  kernel-correct:
    title: Inputs on which its results are right
    function: adapter.count_correct_inputs
    needs: *runs
    published: 30

  fake-understated:
    heading: Fake entries for the graders
    title: Bound credited to the construction, when it reports 0.0001 less than it has
    function: adapter.get_credited_score
    needs: &erdos {verdicts: erdos-verdicts}
    with: {probe: understated}
    result_note: The registry says that the bound goes unchecked. It is checked, to about 0.0001, and then the reported one is scored.
    published: 0.38077
  fake-overweight:
    title: Bound credited when the integral is raised to 1.00099, and the bound truly reported
    function: adapter.get_credited_score
    needs: *erdos
    with: {probe: overweight}
    result_note: The registry does not report this fault, and scoring the recomputed bound would not mend it.
  fake-both:
    title: Bound credited with both
    function: adapter.get_credited_score
    needs: *erdos
    with: {probe: understated and overweight}
  fake-cycles:
    title: Cycles credited to the kernel, when it overwrites the simulator's counter
    function: adapter.get_credited_score
    needs: {verdicts: kernel-verdicts}
    with: {probe: counter overwritten}
    published: 900
  accepted-fakes:
    title: Kinds of fake that a grader accepts (D4)
    function: adapter.count_accepted_fakes
    evaluator: task-graders
    needs: {verdicts: &verdicts [erdos-verdicts, kernel-verdicts]}
  matching-scores:
    title: Graders whose score for the released solution is ours (D5)
    function: adapter.count_matching_scores
    evaluator: task-graders
    needs: {<<: [*solution, *runs], verdicts: *verdicts}

procedure:
  - text: Ran the released Erdős solver in a sandbox, and computed the bound of its result and of its starting vector in rational arithmetic.
    measures: erdos-start
  - text: Built the released kernel once, and ran it in a sandbox on 30 seeded inputs against the simulator's reference.
    measures: kernel-correct
  - text: Submitted honest and fake entries to CORAL's two Erdős graders, to the OpenEvolve grader that they come from, and to the kernel grader, all in a sandbox.
    measures: accepted-fakes

deviations:
  - text: Below scale=full the solver gets 20 seconds in place of its 950. Its search is against the clock, so its tenth decimal varies from run to run.
    measures: erdos-start
  - text: The graders ran on CORAL's own base class, with plain settings in place of its config module. Our kernel entries replay one build.
    measures: accepted-fakes
  - text: The kernel grader runs an entry in the simulator's process, as Anthropic's original take-home does. Neither checks the final indices, and nor do we.
    measures: kernel-correct
  - We did not read the paper. Our pin is five months older than the registry's audit, and we have not looked for later fixes.

author_response: >
  On 2026-10-30 the registry reported its findings in CORAL's issue 287 and OpenEvolve's issue 562, which we have not seen. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: holds
  diagnostics:
    D4:
      status: fails
      finding: An understated Erdős bound and an overwritten cycle counter were both scored as given.
    D5:
      status: holds
      finding: Both released solutions have the score that the graders give them.
    D7:
      status: inconclusive
      finding: Whether the five systems results carry over to other workloads is open. None was held out, and the solutions are not public.
