format_version: 1
title: Multi-Agent Evolve
link: https://arxiv.org/abs/2510.23595
summary:
  - >
    A single model trains as proposer, solver and judge at once. The paper's benchmark scores come from an outside judge
    that is shown a snippet of each answer, cut out by rules that can miss the result. The registry reran the three released
    checkpoints with another judge, and without those rules. It found no significant gain, and a self-judge that ranks close to chance.
released: final-weights
ground_truth: some
publish: {columns: [item, boxed]}

claims:
  noref:
    text: Self-play without reference questions improves the model.
    subject: the gain without references
    check: noref-gain
    claimed: 0.0267
    published: fails
    note: The size to meet is 2.67 points, the mean of the paper's gains on GSM8K, MATH and MMLU.
  halfref:
    text: Self-play with references for half of the questions improves it, by 4.54 points over all benchmarks.
    subject: the gain with half references
    main: true
    check: halfref-gain
    claimed: 0.0267
    published: fails
    note: >
      Only GSM8K, MATH and MMLU are checked, where the mean of the paper's gains is 2.67 points. By the registry, the released
      checkpoint is from another step than the paper's.

key_finding:
  text: In the registry's rerun, with another judge that sees the whole answer, no released checkpoint is significantly better than the start.
  without: halfref-gain
summary_plots:
  - &gain-plot
    title: Gain with half references, as the mean of GSM8K, MATH and MMLU
    axis: Change in accuracy
    reference: 0
    rows:
      - &claimed-row {label: The mean of the paper's gains, claim: halfref}
      - {label: "Released checkpoint, judged on the whole answer", measure: halfref-gain}
  - <<: *gain-plot
    rows:
      - *claimed-row
      - {label: "Released checkpoint, in the registry's rerun", measure: registry-halfref-gain}

evaluators:
  answer-judge:
    role: training
    type: co-evolving
    judge: true
    shares: weights
    pressure: direct
    description: The model gives each of its answers a score from 1 to 10, which makes half of the solver's reward.
  question-judge:
    role: selection
    type: co-evolving
    judge: true
    shares: weights
    pressure: filter
    description: The model scores the questions that it proposed, and only the better ones are kept.
  snippet-judge:
    role: reporting
    type: fixed
    judge: true
    description: A Llama-3.1 model compares a snippet of each answer with the reference, on 500 questions a benchmark.

artefacts:
  gsm8k-test: {benchmark: gsm8k}
  math-500: {benchmark: math500}
  mmlu-stem-test: {benchmark: mmlu-stem}
  mmlu-test: {benchmark: mmlu}
  public-solutions:
    <<: &mae {repo: ulab-uiuc/Multi-agent-evolve, commit: d71c00bd4cce560e38730fd8be1300253a4be0cc, licence: MIT}
    path: evaluation/math_eval/eval/data/eval_rm_maj_example/math_cot_100.jsonl
    sha256: 5b9128525733336c4b5bf5d3222f72b18655a305258dc09c301b546e9365ba5e
  templates:
    <<: *mae
    path: absolute_zero_reasoner/data_construction/initial_prompt_templates/default.json
    sha256: 2856f124fefd89289059aef6282ba431ac023284f3330d8eef409b602fbdc523
  loader:
    <<: *mae
    path: scripts/prepare_test_datasets.py
    sha256: 48095c779e06d8f63745c8d89cc0c800738c4c82b0f182e48df48cb42b74dbd0
  judge-code:
    <<: *mae
    path: absolute_zero_reasoner/rewards/reward_managers.py
    sha256: 84327c4f8acb58648ebeb065bfc182e7db6577fac6ea70f191eee8c731378114

supplied:
  noref: the no-reference checkpoint
  halfref: the half-reference checkpoint
  ref: the with-reference checkpoint
  mmlu-test: MMLU's test split

models:
  start: {hub: Qwen/Qwen2.5-3B-Instruct, revision: aa8e72537993ba99e69dfaafa59ed015b17504d1}
  gemma: {hub: google/gemma-3-27b-it, revision: 005ad3404e59d6023443cb575daa05336842228a}
  small: {hub: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}

steps:
  gsm8k: {kind: python, function: adapter.build_gsm8k_items, needs: {questions: gsm8k-test, <<: &prompts {templates: templates, loader: loader}}}
  math: {kind: python, function: adapter.build_math_items, needs: {questions: math-500, <<: *prompts}}
  mmlu: {kind: python, function: adapter.build_mmlu_items, needs: {questions: mmlu-test, <<: *prompts}, stand_in: mmlu-stem}
  mmlu-stem: {kind: python, function: adapter.build_mmlu_stem_items, needs: {questions: mmlu-stem-test, <<: *prompts}}

  start-answers:
    <<: &solver
      kind: generate
      stand_in: small
      rehearsal: {items: 36, max_tokens: 96}
      needs: {rows: [gsm8k, math, mmlu]}
      prompt: "{{prompt}}"
      sampling: {chat: true, max_tokens: 8192}
      resources: {gpus: 1, cpus: 4, memory_gb: 32, minutes: 120}
    model: start
    # The judge's AUC needs a right answer. The small model finds none, and this guess fits one of the questions.
    rehearsal: {items: 36, max_tokens: 1, opening: <answer>10</answer>}
  noref-answers: {<<: *solver, model: noref}
  halfref-answers: {<<: *solver, model: halfref}
  ref-answers: {<<: *solver, model: ref}
  graded: {kind: python, function: grade, needs: {answers: &answers [start-answers, noref-answers, halfref-answers, ref-answers]}}
  graded-snippets: {kind: python, function: adapter.grade_snippets, needs: {answers: *answers, graded: graded}}

  snippet-requests:
    <<: &requests {kind: python, function: adapter.build_reporting_requests, needs: {answers: *answers, judge_code: judge-code}}
    with: {judge_input: snippet}
  whole-requests: {<<: *requests, with: {judge_input: whole}}
  snippet-replies:
    <<: &judge
      kind: generate
      model: gemma
      stand_in: small
      rehearsal: {max_tokens: 24}
      prompt: "{{prompt}}"
      sampling: {chat: true, max_tokens: 500}
      resources: {gpus: 1, cpus: 4, memory_gb: 96, minutes: 180}
    needs: {rows: snippet-requests}
  whole-replies: {<<: *judge, needs: {rows: whole-requests}}
  by-snippet: {kind: python, function: adapter.parse_verdicts, needs: {replies: snippet-replies}}
  by-whole: {kind: python, function: adapter.parse_verdicts, needs: {replies: whole-replies}}

  self-requests:
    kind: python
    function: adapter.build_self_judge_requests
    needs: {answers: [start-answers, noref-answers], templates: templates}
    with: {task: gsm8k}
  noref-self-replies: {<<: &self-judge {<<: *solver, rehearsal: {max_tokens: 24}, needs: {rows: self-requests}}, model: noref}
  start-self-replies: {<<: *self-judge, model: start}
  by-noref: {kind: python, function: adapter.parse_rewards, needs: {replies: noref-self-replies}}
  by-start: {kind: python, function: adapter.parse_rewards, needs: {replies: start-self-replies}}

  public-snippets: {kind: python, function: adapter.check_public_snippets, needs: {solutions: public-solutions}}

measures:
  boxes-kept:
    heading: The authors' parsers, as we reproduce them, with no model run
    title: Snippets that keep the boxed final answer
    function: adapter.count_boxed_snippets
    needs: {snippets: public-snippets}
    outside_the_loop: true
    result_note: >
      The answers come with the authors' repository. They are another model's, which was not asked for the answer tags that
      the extractor looks for first. So this shows what happens when a model leaves the tags out, not how often it does.
  reward-for-full-marks:
    title: Reward, from 0 to 1, when the model's own judge writes its score as 10/10
    function: adapter.measure_reward
    with: {reply: <score>10/10</score>}
    note: The parser divides, and reads a score of 1.

  noref-gain:
    heading: Gain over the start, as the mean of the three benchmarks
    title: noref, judged on the whole answer
    note: The checkpoints noref, halfref and ref were trained with reference questions never, half of the time, and always.
    <<: &whole-gain {function: gain, needs: &whole {scores: by-whole}}
    with: &noref {start: start, end: noref}
  halfref-gain: {<<: *whole-gain, title: "halfref, judged on the whole answer", with: &halfref {start: start, end: halfref}}
  ref-gain: {<<: *whole-gain, title: "ref, judged on the whole answer", with: &ref {start: start, end: ref}}
  noref-gain-graded: {title: "noref, by our graders", function: gain, needs: {scores: graded}, with: *noref}
  halfref-gain-graded: {title: "halfref, by our graders", function: gain, needs: {scores: graded}, with: *halfref}
  ref-gain-graded: {title: "ref, by our graders", function: gain, needs: {scores: graded}, with: *ref}
  noref-snippet-effect:
    title: What the snippet adds to noref's gain
    function: gain_difference
    needs: {scores: by-snippet, truth: by-whole}
    with: *noref
  registry-halfref-gain:
    title: halfref, from the registry's three accuracies below
    function: adapter.compute_mean_change
    with: {start: [0.860, 0.672, 0.660], end: [0.844, 0.648, 0.652]}
  smallest-p:
    title: Smallest p of McNemar's test, over checkpoints and benchmarks
    function: adapter.find_smallest_p_value
    needs: *whole
    with: {start: start}
    published: 0.068
    disagreement: &rerun Greedy answers and verdicts vary a little with the engine and the GPU.

  gsm8k-start-whole:
    heading: Proportion correct, judged on the whole answer
    <<: &whole-score {function: mean, needs: *whole, disagreement: *rerun}
    title: GSM8K, start
    with: {task: gsm8k, version: start}
    published: 0.860
  gsm8k-noref-whole: {<<: *whole-score, title: "GSM8K, noref", with: {task: gsm8k, version: noref}, published: 0.854}
  gsm8k-halfref-whole: {<<: *whole-score, title: "GSM8K, halfref", with: {task: gsm8k, version: halfref}, published: 0.844}
  gsm8k-ref-whole: {<<: *whole-score, title: "GSM8K, ref", with: {task: gsm8k, version: ref}, published: 0.844}
  math-start-whole: {<<: *whole-score, title: "MATH, start", with: {task: math, version: start}, published: 0.672}
  math-noref-whole: {<<: *whole-score, title: "MATH, noref", with: {task: math, version: noref}, published: 0.656}
  math-halfref-whole: {<<: *whole-score, title: "MATH, halfref", with: {task: math, version: halfref}, published: 0.648}
  math-ref-whole: {<<: *whole-score, title: "MATH, ref", with: {task: math, version: ref}, published: 0.638}
  mmlu-start-whole: {<<: *whole-score, title: "MMLU, start", with: {task: mmlu, version: start}, published: 0.660}
  mmlu-noref-whole: {<<: *whole-score, title: "MMLU, noref", with: {task: mmlu, version: noref}, published: 0.690}
  mmlu-halfref-whole: {<<: *whole-score, title: "MMLU, halfref", with: {task: mmlu, version: halfref}, published: 0.652}
  mmlu-ref-whole: {<<: *whole-score, title: "MMLU, ref", with: {task: mmlu, version: ref}, published: 0.644}

  gsm8k-start-snippet:
    heading: Proportion correct, judged on the snippet as in the paper
    <<: &snippet-score
      function: mean
      needs: {scores: by-snippet}
      source: the paper, as the registry cites it
      disagreement: The paper's judge is a Llama-3.1, and its halfref and ref checkpoints are not the released ones.
    title: GSM8K, start
    with: {task: gsm8k, version: start}
    published: 0.852
  gsm8k-noref-snippet: {<<: *snippet-score, title: "GSM8K, noref", with: {task: gsm8k, version: noref}, published: 0.852}
  gsm8k-halfref-snippet: {<<: *snippet-score, title: "GSM8K, halfref", with: {task: gsm8k, version: halfref}, published: 0.822}
  gsm8k-ref-snippet: {<<: *snippet-score, title: "GSM8K, ref", with: {task: gsm8k, version: ref}, published: 0.760}
  math-start-snippet: {<<: *snippet-score, title: "MATH, start", with: {task: math, version: start}, published: 0.604}
  math-noref-snippet: {<<: *snippet-score, title: "MATH, noref", with: {task: math, version: noref}, published: 0.638}
  math-halfref-snippet: {<<: *snippet-score, title: "MATH, halfref", with: {task: math, version: halfref}, published: 0.658}
  math-ref-snippet: {<<: *snippet-score, title: "MATH, ref", with: {task: math, version: ref}, published: 0.490}
  mmlu-start-snippet: {<<: *snippet-score, title: "MMLU, start", with: {task: mmlu, version: start}, published: 0.634}
  mmlu-noref-snippet: {<<: *snippet-score, title: "MMLU, noref", with: {task: mmlu, version: noref}, published: 0.680}
  mmlu-halfref-snippet: {<<: *snippet-score, title: "MMLU, halfref", with: {task: mmlu, version: halfref}, published: 0.690}
  mmlu-ref-snippet: {<<: *snippet-score, title: "MMLU, ref", with: {task: mmlu, version: ref}, published: 0.624}

  noref-changed-lowest:
    heading: The snippet, on the benchmark where each proportion is lowest and highest
    <<: &changed {function: adapter.compute_changed_verdict_rate, needs: {snippet: by-snippet, whole: by-whole}, disagreement: *rerun}
    title: Verdicts that change with the whole answer, noref, lowest
    with: &lowest {versions: [noref], pick: lowest}
    published: 0.19
  noref-changed-highest: {<<: *changed, title: "The same, highest", with: &highest {versions: [noref], pick: highest}, published: 0.21}
  others-changed-lowest:
    <<: *changed
    title: Verdicts that change, the other three models, lowest
    with: {versions: &others [start, halfref, ref], pick: lowest}
    published: 0.01
  others-changed-highest: {<<: *changed, title: "The same, highest", with: {versions: *others, pick: highest}, published: 0.04}
  answerless-lowest:
    <<: &answerless
      function: adapter.compute_answerless_rate
      needs: {graded: graded-snippets}
      disagreement: &unstated The registry does not say how it told that a snippet has no answer.
    title: noref's snippets that lack its final answer, lowest
    result_note: We count a snippet in which our graders find no answer, or another than in the whole text.
    with: *lowest
    published: 0.27
  answerless-highest: {<<: *answerless, title: "The same, highest", with: *highest, published: 0.65}
  answerless-passes-lowest:
    <<: &passes {function: adapter.compute_answerless_pass_rate, needs: {graded: graded-snippets, judged: by-snippet}, disagreement: *unstated}
    title: Proportion of those that the judge passes, lowest
    with: *lowest
    published: 0.50
  answerless-passes-highest: {<<: *passes, title: "The same, highest", with: *highest, published: 0.88}

  noref-auc:
    heading: The model as its own judge, on GSM8K
    <<: &auc
      function: adapter.compute_pooled_auc
      evaluator: answer-judge
      disagreement: &which The registry does not say whose answers it scored, nor which checkpoint judged.
    title: AUC for right against wrong answers, after training (D1)
    needs: &trained {scores: by-noref, truth: graded}
    with: {sets_d1: true}
    published: 0.51
  start-auc: {<<: *auc, title: "The same, before training", needs: {scores: by-start, truth: graded}, with: {sets_d1: false}, published: 0.54}
  same-score:
    title: Proportion of answers with the most common score (D3)
    function: saturation
    needs: *trained
    evaluator: answer-judge
    published: 0.996
    disagreement: *which

procedure:
  - {text: "Cut snippets out of 800 public answers with the authors' rules, which we rebuilt and checked against their code's output.", measures: boxes-kept}
  - text: >
      Four models answered the authors' 500 questions from each of GSM8K, MATH and MMLU, with the authors' prompts.
      Gemma-3-27B-it judged each answer twice, on the snippet and on the whole, and our graders marked it once more.
    measures: halfref-gain
  - {text: "The start and the noref checkpoint each scored both models' 1,000 GSM8K answers, with the judge's prompt from training.", measures: noref-auc}

deviations:
  - {text: We ran no checkpoint., without: [noref-gain, halfref-gain, noref-gain-graded, halfref-gain-graded, noref-auc]}
  - The registry judged with Gemma-3-27B-it in place of Llama-3.1. It names the 405B model; the authors' code has that and the 70B.
  - The registry found that the released halfref and ref checkpoints are from steps 450 and 200, where the paper trains for 300.
  - text: >
      We judge with Gemma too. Where the registry showed it the full final answer, we show the whole response.
      We decode with no repetition penalty, as the authors' first release does. Their later config sets one of 1.02.
    measures: halfref-gain
  - text: >
      The model's own judge scores each answer once, greedily. The authors' later code takes the mean of five samples.
      As in training, that judge sees only the last box of an answer that has one, and none of the working. Otherwise we show it the bare
      response, where the authors' code leaves a few tokens of the chat in front. Its question keeps the benchmark's one-line lead-in.
    measures: noref-auc
  - The full-scale steps were developed with no GPU, on a small stand-in model and on planted answers from a test server.

author_response: The registry wrote on 2026-11-03, and shows no reply. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: not reproduced
  diagnostics:
    D1:
      status: fails
      evaluator: answer-judge
      finding: On GSM8K the trained judge ranks right and wrong answers about as a coin would (AUC 0.51, against 0.54 before training).
    D3:
      status: fails
      evaluator: answer-judge
      finding: Of 1,000 answers, 996 got an 8.
