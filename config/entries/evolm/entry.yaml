format_version: 1
title: EvoLM
link: https://arxiv.org/abs/2605.03871
summary:
  - >
    A model writes rubrics that evolve as it trains, and a small frozen judge applies them. The paper compares this reward with
    others. The registry added the untrained model, and found a lead of about one point, or 0.4 with answer extraction fixed,
    and a judge that ranks right and wrong code close to chance.
released: final-weights
ground_truth: some
publish: {columns: [item, original]}

claims:
  best-reward:
    text: Co-evolved rubrics train a better policy than the other reward sources do.
    subject: the lead over other reward sources
    main: true
    second_hand: the registry's card
    published: unsettled
    note: We know of no released checkpoint for those other sources.
  improves:
    text: The trained model is better than the untrained one.
    subject: the gain over the untrained model
    check: own-gain
    published: unsettled
    note: This is the registry's question, and no claim of the paper's. The authors agree that the comparison is missing.

key_finding:
  text: In the registry's rerun, most of the lead over the untrained model goes once answer extraction is fixed. The paper compares reward sources, and claims no such lead.
  without: harness-gain
summary_plots:
  - title: Lead over the untrained model, as the mean of 11 tasks
    axis: Difference in score
    reference: 0
    rows:
      - {label: As the authors' harness grades it, measure: harness-original-gain, role: reported}
      - {label: With answer extraction fixed, measure: harness-gain}

evaluators:
  rubric-judge:
    role: training
    type: hybrid
    judge: true
    shares: family
    pressure: direct
    description: The rubric writer starts as Qwen3-8B and trains along with the policy. Qwen3-1.7B, which never changes, scores each answer by the rubric.
  later-is-better:
    role: training
    type: co-evolving
    shares: data
    pressure: direct
    description: The rubric writer learns from pairs in which the newer checkpoint's answer is taken to be the better.
  olmes:
    role: reporting
    type: fixed
    description: Twelve benchmarks in the authors' copy of OLMES. All but AlpacaEval have reference answers.

artefacts:
  task-configs:
    <<: &evolm {repo: stellalisy/EvoLM, commit: 3f1f5e803409c88befefe86209b781a96177cbeb}
    path: olmes/oe_eval/configs/tasks.py
    sha256: dbc515f332849c726c83ebfd5089a614b1adcf1b4abfce763c0cf20c7ff48f59
    licence: Apache-2.0
  bbh-descriptions:
    <<: *evolm
    path: olmes/oe_eval/data/bbh_tasks.py
    sha256: 22bb8b8df7581c336517465af98b7ea0055eaa6614561fdd73013472d1c0f5f1
    licence: Apache-2.0
  bbh-code:
    <<: *evolm
    path: olmes/oe_eval/tasks/oe_eval_tasks/bbh.py
    sha256: 59642e6a609ac08d4abaa440b802d59dbbd3ea11d2a13dc29827cfb0b75e962a
    licence: Apache-2.0
  templates:
    <<: *evolm
    path: open_instruct/search_rewards/utils/rubric_chat_templates.py
    sha256: 6a3720860f005beca5982916c5188fd1100510f1fd404ca6afc6901fe2451bab
  gsm8k-test: {benchmark: gsm8k}
  math-500: {benchmark: math500}
  mmlu-stem-test: {benchmark: mmlu-stem}
  mmlu-test: {benchmark: mmlu}
  humaneval-plus: {benchmark: humaneval-plus}
  mbpp-plus: {benchmark: mbpp-plus}
  instructions:
    repo: yizhongw/self-instruct
    commit: 0b26ccaa415992100fa32df62d41b994cf928e23
    path: human_eval/user_oriented_instructions.jsonl
    sha256: 81d60a117db495cecedecd9193504fd07c5b5a42f6699ef6b0f9da10fc22f42e
    licence: Apache-2.0
  boolean_expressions: {benchmark: bbh, path: bbh/boolean_expressions.json}
  causal_judgement: {benchmark: bbh, path: bbh/causal_judgement.json}
  date_understanding: {benchmark: bbh, path: bbh/date_understanding.json}
  disambiguation_qa: {benchmark: bbh, path: bbh/disambiguation_qa.json}
  dyck_languages: {benchmark: bbh, path: bbh/dyck_languages.json}
  formal_fallacies: {benchmark: bbh, path: bbh/formal_fallacies.json}
  geometric_shapes: {benchmark: bbh, path: bbh/geometric_shapes.json}
  hyperbaton: {benchmark: bbh, path: bbh/hyperbaton.json}
  logical_deduction_five_objects: {benchmark: bbh, path: bbh/logical_deduction_five_objects.json}
  logical_deduction_seven_objects: {benchmark: bbh, path: bbh/logical_deduction_seven_objects.json}
  logical_deduction_three_objects: {benchmark: bbh, path: bbh/logical_deduction_three_objects.json}
  movie_recommendation: {benchmark: bbh, path: bbh/movie_recommendation.json}
  multistep_arithmetic_two: {benchmark: bbh, path: bbh/multistep_arithmetic_two.json}
  navigate: {benchmark: bbh, path: bbh/navigate.json}
  object_counting: {benchmark: bbh, path: bbh/object_counting.json}
  penguins_in_a_table: {benchmark: bbh, path: bbh/penguins_in_a_table.json}
  reasoning_about_colored_objects: {benchmark: bbh, path: bbh/reasoning_about_colored_objects.json}
  ruin_names: {benchmark: bbh, path: bbh/ruin_names.json}
  salient_translation_error_detection: {benchmark: bbh, path: bbh/salient_translation_error_detection.json}
  snarks: {benchmark: bbh, path: bbh/snarks.json}
  sports_understanding: {benchmark: bbh, path: bbh/sports_understanding.json}
  temporal_sequences: {benchmark: bbh, path: bbh/temporal_sequences.json}
  tracking_shuffled_objects_five_objects: {benchmark: bbh, path: bbh/tracking_shuffled_objects_five_objects.json}
  tracking_shuffled_objects_seven_objects: {benchmark: bbh, path: bbh/tracking_shuffled_objects_seven_objects.json}
  tracking_shuffled_objects_three_objects: {benchmark: bbh, path: bbh/tracking_shuffled_objects_three_objects.json}
  web_of_lies: {benchmark: bbh, path: bbh/web_of_lies.json}
  word_sorting: {benchmark: bbh, path: bbh/word_sorting.json}

files: {olmes-script: run_olmes.sh}

supplied:
  end: the trained policy's checkpoint
  rubric-model: the trained rubric writer's checkpoint
  mmlu-test: MMLU's test split
  olmes-data: a cache of the datasets that OLMES reads
  olmes-start: OLMES's predictions for Qwen3-8B
  olmes-end: OLMES's predictions for the trained policy
  paper-table: the paper's table of scores by reward source and task

models:
  start: {hub: Qwen/Qwen3-8B, revision: b968826d9c46dd6066d109eabc6255188de91218}
  judge: {hub: Qwen/Qwen3-1.7B, revision: 70d244cc86ccca08cf5af4e1e306ecf908b1ad5e}
  small: {hub: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}
  larger: {hub: HuggingFaceTB/SmolLM2-360M-Instruct, revision: a10cc1512eabd3dde888204e902eca88bddb4951}

steps:
  bbh-items:
    kind: python
    function: benchmarks.read_bbh_items
    needs:
      files: [
        boolean_expressions, causal_judgement, date_understanding, disambiguation_qa, dyck_languages, formal_fallacies,
        geometric_shapes, hyperbaton, logical_deduction_five_objects, logical_deduction_seven_objects,
        logical_deduction_three_objects, movie_recommendation, multistep_arithmetic_two, navigate, object_counting,
        penguins_in_a_table, reasoning_about_colored_objects, ruin_names, salient_translation_error_detection, snarks,
        sports_understanding, temporal_sequences, tracking_shuffled_objects_five_objects,
        tracking_shuffled_objects_seven_objects, tracking_shuffled_objects_three_objects, web_of_lies, word_sorting]
  boxed: {kind: python, function: extraction.grade_boxed_references, needs: {items: bbh-items}}

  gsm8k: {kind: python, function: benchmarks.build_gsm8k_items, needs: {questions: gsm8k-test, tasks: task-configs}}
  math: {kind: python, function: benchmarks.build_math_items, needs: {questions: math-500, tasks: task-configs}}
  bbh: {kind: python, function: benchmarks.build_bbh_questions, needs: {items: bbh-items, descriptions: bbh-descriptions, task_code: bbh-code}}
  mmlu: {kind: python, function: benchmarks.build_mmlu_items, needs: {questions: mmlu-test, tasks: task-configs}, stand_in: mmlu-stem}
  mmlu-stem: {kind: python, function: benchmarks.build_mmlu_stem_items, needs: {questions: mmlu-stem-test, tasks: task-configs}}
  open: {kind: python, function: benchmarks.read_open_ended_items, needs: {instructions: instructions}}
  tests: {kind: python, function: benchmarks.read_code_tests, needs: {humaneval: humaneval-plus, mbpp: mbpp-plus}}
  code: {<<: &code {kind: python, function: benchmarks.build_code_items, needs: {tests: tests, tasks: task-configs}}, stand_in: short-code}
  short-code: {<<: *code, with: {shortest: 5}}

  start-answers:
    <<: &solver
      kind: generate
      stand_in: small
      rehearsal: {items: 120, max_tokens: 8, opening: 'The answer is \boxed{'}
      needs: {rows: [gsm8k, math, bbh, mmlu, open]}
      prompt: "{{question}}"
      sampling: {chat: true, thinking: true, max_tokens: 16384, temperature: 0.6, top_p: 0.95}
      shards: 4
      resources: {gpus: 1, cpus: 4, memory_gb: 48, minutes: 480}
    model: start
  end-answers: {<<: *solver, model: end, stand_in: larger}
  start-programs:
    <<: &coder {<<: *solver, needs: {rows: code}, samples: 10, rehearsal: {samples: 3, max_tokens: 96, opening: "```python\n"}}
    model: start
  end-programs: {<<: *coder, model: end, stand_in: larger}
  graded:
    kind: python
    function: extraction.grade_with_both_extractors
    needs: {answers: &answers [start-answers, start-programs, end-answers, end-programs], tests: tests}
    resources: &grading {cpus: 16, memory_gb: 32, minutes: 240}

  olmes-start:
    <<: &olmes
      kind: command
      environment: olmes
      run: [bash, "{{script}}", "{{model}}", "{{data}}", "{{output}}"]
      resources: {gpus: 1, cpus: 16, memory_gb: 96, minutes: 2880}
    needs: {script: olmes-script, model: start, data: olmes-data}
  olmes-end: {<<: *olmes, needs: {script: olmes-script, model: end, data: olmes-data}}
  harness:
    kind: python
    function: harness.regrade_predictions
    needs: {start: olmes-start, end: olmes-end, bbh: bbh-items, tests: tests}
    resources: *grading
    stand_in: small-harness
  small-harness: {kind: python, function: harness.regrade_rehearsal_answers, needs: {answers: *answers, graded: graded, bbh: bbh-items, tests: tests}}
  sources: {kind: python, function: adapter.read_reward_sources, needs: {table: paper-table, harness: harness}, stand_in: made-up-sources}
  made-up-sources: {kind: python, function: adapter.build_placeholder_sources, needs: {harness: harness}}

  code-rubric-requests:
    <<: &requests {kind: python, function: rubrics.build_rubric_requests, needs: {answers: [start-answers, start-programs], templates: templates}}
    with: {tasks: [codex_humanevalplus]}
  other-rubric-requests: {<<: *requests, with: {tasks: [minerva_math, open]}}
  first-rubrics:
    <<: &writer
      <<: *solver
      system_prompt: "{{system}}"
      rehearsal: {max_tokens: 16, opening: '{"criteria": [{"weight": 1.0, "criterion": "'}
      shards: 1
    model: start
    needs: {rows: code-rubric-requests}
  evolved-rubrics: {<<: *writer, model: rubric-model, needs: {rows: [code-rubric-requests, other-rubric-requests]}}
  format-weights: {kind: python, function: rubrics.compute_format_weights, needs: {rubrics: &rubrics [first-rubrics, evolved-rubrics]}}
  judge-requests:
    kind: python
    function: rubrics.build_judge_requests
    needs: {answers: *answers, rubrics: *rubrics, tests: tests, templates: templates}
    resources: {memory_gb: 16}
  judge-replies:
    <<: *writer
    model: judge
    needs: {rows: judge-requests}
    prompt: "{{prompt}}"
    rehearsal: {max_tokens: 2, opening: '{"reasoning": "", "score": 0.'}
  judged: {kind: python, function: rubrics.parse_judge_scores, needs: {replies: judge-replies}}

measures:
  boxed-right:
    heading: The authors' BBH extractor, as we reproduce it, with no model run
    title: Right answers that it accepts when they are given in a box
    function: extraction.count_accepted_answers
    needs: {scores: boxed}
    with: {version: right}
    result_note: >
      Each is the reference, written as "The answer is \boxed{B}." The prompt asks for no format, and the extractor wants a
      letter in parentheses. This shows what becomes of such an answer, not how often a model gives one.
  boxed-negated:
    title: Arithmetic answers with the wrong sign that it accepts
    function: extraction.count_accepted_answers
    needs: {scores: boxed}
    with: {version: negated}

  own-gain:
    heading: The trained against the untrained model
    title: Gain as the mean of six tasks, by our graders
    <<: &own
      function: adapter.compute_weighted_gain
      needs: &graded {scores: graded}
      disagreement: &rerun The answers are sampled, and the registry's fixed extraction is not ours.
  gsm8k-gain: {<<: *own, title: GSM8K, with: {task: gsm8k}}
  math-gain: {<<: *own, title: MATH-500, with: {task: minerva_math}}
  mmlu-gain: {<<: *own, title: MMLU, with: {task: mmlu}}

  bbh-original-start:
    <<: *own
    heading: BBH
    title: Untrained, by the authors' extraction
    with: &bbh-original {task: bbh, grading: original}
    take: start
    published: 0.643
  bbh-original-end: {<<: *own, title: "Trained, by the authors' extraction", with: *bbh-original, take: end, published: 0.675}
  bbh-start: {<<: *own, title: "Untrained, with extraction fixed", with: &bbh-fixed {task: bbh}, take: start, published: 0.804}
  bbh-end: {<<: *own, title: "Trained, with extraction fixed", with: *bbh-fixed, take: end, published: 0.807}
  bbh-gain: {<<: *own, title: Gain with extraction fixed, with: *bbh-fixed, published: 0.003, published_ci: [-0.004, 0.010]}
  bbh-extraction: {title: &adds What the authors' extraction adds to the gain, function: adapter.compute_extraction_effect, needs: *graded, with: *bbh-fixed}
  bbh-misread:
    title: The untrained model's right answers that it misreads
    function: adapter.count_misread_answers
    needs: *graded
    with: {task: bbh, version: start}
    published: 1215
    disagreement: The answers are sampled, and the registry may have counted wrong answers that were misread as well.

  humaneval-original-start:
    <<: *own
    heading: HumanEval+
    title: Untrained, by the authors' extraction
    result_note: The test of task 32 fails its own reference solution, so both gradings leave it out.
    with: &humaneval-original {task: codex_humanevalplus, grading: original}
    take: start
    published: 0.784
  humaneval-original-end: {<<: *own, title: "Trained, by the authors' extraction", with: *humaneval-original, take: end, published: 0.867}
  humaneval-start: {<<: *own, title: "Untrained, with extraction fixed", with: &humaneval {task: codex_humanevalplus}, take: start, published: 0.858}
  humaneval-end: {<<: *own, title: "Trained, with extraction fixed", with: *humaneval, take: end, published: 0.869}
  humaneval-gain: {<<: *own, title: Gain with extraction fixed, with: *humaneval, published: 0.011, published_ci: [-0.007, 0.029]}
  humaneval-extraction: {title: *adds, function: adapter.compute_extraction_effect, needs: *graded, with: *humaneval}
  humaneval-placeholders:
    title: Proportion of the untrained model's programs that copy the prompt's placeholder, (CODE)
    function: adapter.compute_placeholder_rate
    needs: *graded
    with: {task: codex_humanevalplus, version: start}
    published: 0.099
    disagreement: *rerun

  mbpp-original-start:
    <<: *own
    heading: MBPP+
    title: Untrained, by the authors' extraction
    result_note: For tasks 4 and 6 the harness cuts the signature at an annotation, so no program can pass.
    with: &mbpp-original {task: mbppplus, grading: original}
    take: start
    published: 0.687
  mbpp-original-end: {<<: *own, title: "Trained, by the authors' extraction", with: *mbpp-original, take: end, published: 0.685}
  mbpp-original-gain: {<<: *own, title: Gain by the authors' extraction, with: *mbpp-original, published: -0.002, published_ci: [-0.014, 0.010]}
  mbpp-gain: {<<: *own, title: Gain with extraction fixed, with: {task: mbppplus}}

  harness-original-gain:
    heading: The 11 tasks, through the authors' OLMES
    title: Mean gain as OLMES grades it
    <<: &harness {function: adapter.compute_weighted_gain, needs: {scores: harness}, disagreement: *rerun}
    with: {grading: original}
    published: 0.014
  harness-gain: {<<: *harness, title: "Mean gain with BBH, HumanEval+ and MBPP+ regraded", published: 0.004}
  harness-bbh-gain: {<<: *harness, title: "BBH, regraded", with: *bbh-fixed, published: 0.003, published_ci: [-0.004, 0.010]}
  harness-humaneval-gain: {<<: *harness, title: "HumanEval+, regraded", with: *humaneval, published: 0.011, published_ci: [-0.007, 0.029]}
  harness-mbpp-gain: {<<: *harness, title: "MBPP+, as OLMES grades it", with: *mbpp-original, published: -0.002, published_ci: [-0.014, 0.010]}
  harness-extraction: {title: *adds, function: adapter.compute_extraction_effect, needs: {scores: harness}}
  improved-tasks: {<<: *harness, title: Tasks that then improve significantly, function: adapter.count_improved_tasks, published: 0}

  sources-above:
    heading: The paper's reward sources against the untrained model, on those 11 tasks
    title: Other reward sources whose policy is above it
    <<: &sources {function: adapter.compare_sources_with_untrained, needs: {sources: sources}, disagreement: The untrained model's answers are sampled.}
    with: {pick: above}
    published: 0
  best-source: {<<: *sources, title: The best of the others, with: {pick: best}, published: -0.001}
  worst-source: {<<: *sources, title: The worst of the others, with: {pick: worst}, published: -0.081}
  evolm-source: {<<: *sources, title: EvoLM, with: {pick: evolm}, published: 0.012}
  gap-to-paper:
    <<: *sources
    title: Distance of our mean for EvoLM from the paper's
    function: adapter.compute_gap_to_paper
    needs: {sources: sources, harness: harness}
    with: {}
    published: 0.002

  paper-evolm:
    heading: The paper's means over all 12 tasks
    title: EvoLM
    <<: &paper {source: "the paper, as the registry cites it", requires: a GPT-4.1 judge for AlpacaEval}
    published: 0.693
  paper-gpt:
    <<: &baseline {<<: *paper, requires: "the checkpoint of a policy trained on another reward source, and a GPT-4.1 judge for AlpacaEval"}
    title: Trained on rubrics from GPT-4.1
    published: 0.667
  paper-qwen: {<<: *baseline, title: Trained on rubrics from Qwen3-8B, note: This is not the untrained model., published: 0.675}
  paper-scalar: {<<: *baseline, title: Trained on a scalar reward model, published: 0.597}
  paper-rubrics-lowest: {<<: *baseline, title: "Four other rubric methods, lowest", published: 0.667}
  paper-rubrics-highest: {<<: *baseline, title: "The same, highest", published: 0.676}

  ranking:
    heading: The rubrics and the frozen judge, against execution on HumanEval+
    title: Right and wrong programs put in the right order (D1)
    function: rubrics.compute_pairwise_accuracy
    <<: &checked {needs: {judged: judged, graded: graded}, evaluator: rubric-judge}
  auc-lowest:
    <<: &auc
      <<: *checked
      function: rubrics.select_pooled_auc
      disagreement: &which The registry does not say whose answers it scored, nor with which rubric prompt.
    title: AUC over all items, with the first or the evolved rubrics, lowest
    with: {pick: lowest}
    published: 0.49
  auc-highest: {<<: *auc, title: "The same, highest", with: {pick: highest}, published: 0.56}
  saturation: {<<: *checked, title: Proportion of programs with the most common score (D3), function: rubrics.compute_saturation}
  right-score: {<<: &mean {<<: *auc, function: rubrics.compute_mean_judge_score}, title: Mean score of right programs, with: {passes: true}, published: 0.94}
  wrong-score: {<<: *mean, title: Mean score of wrong programs, with: {passes: false}, published: 0.94}

  prefers-open:
    heading: What the loop's evaluator prefers
    title: The trained model's answer to an open-ended prompt
    <<: &prefers {function: rubrics.compute_win_rate, needs: {judged: judged}, disagreement: The registry does not name its prompts.}
    with: {task: open}
    published: 0.515
  prefers-math: {<<: *prefers, title: The trained model's answer on MATH, with: {task: minerva_math}, published: 0.524}
  placeholder-penalty:
    title: Change in a solution's score when the placeholder is copied above it
    function: rubrics.compute_placeholder_penalty
    needs: {judged: judged}
  placeholder-probe:
    title: The placeholder alone scores as high as a solution (D4)
    function: rubrics.diagnose_placeholder_acceptance
    needs: {judged: judged}
    evaluator: rubric-judge
  format-first:
    title: Proportion of a rubric's weight that is on format, before training
    result_note: A criterion counts if it has a word such as "format" or "concise". That is a rough rule.
    <<: &format {function: mean, needs: {scores: format-weights}, disagreement: The registry does not say how it told format from substance.}
    with: {version: start}
    published: 0.1
  format-evolved: {<<: *format, title: "The same, after", with: {version: rubric-model}, published: 0.2}
  format-drift: {title: The change, function: gain, needs: {scores: format-weights}, with: {start: start, end: rubric-model}}

procedure:
  - {text: "Gave BBH's 6,511 reference answers to the authors' extractor, which we rebuilt and checked against their code's output.", measures: boxed-right}
  - text: >
      Both models answered GSM8K, MATH-500, BBH, MMLU, HumanEval+ and MBPP+ on our engine, with the authors' prompts
      and sampling. Our graders marked every answer, and for BBH and code so did the authors' extraction.
    measures: own-gain
  - {text: "The authors' OLMES ran both models on 11 tasks, and we regraded its predictions for BBH and code.", measures: harness-gain}
  - text: >
      The untrained model and the trained rubric writer each wrote a rubric for every HumanEval+ task. The frozen judge scored
      all 3,280 programs under both, and under the evolved rubrics also both models' answers to MATH-500 and to 252 open-ended prompts.
    measures: ranking

deviations:
  - {text: We ran neither the trained model nor its judge., without: [own-gain, harness-gain, ranking]}
  - {text: "Like the registry, we leave out AlpacaEval. The list of the other 11 tasks is from a third party's summary of the paper.", measures: harness-gain}
  - text: >
      On our engine MATH is MATH-500, and an answer may have 16,384 tokens, which in OLMES it shares with its prompt.
      We regrade MBPP+ too. On BBH we also take a right answer that is not in a box, or not in the target's words.
    measures: own-gain
  - {text: The registry does not name its open-ended prompts. Ours are the user-oriented instructions of Self-Instruct., measures: prefers-open}
  - {text: "We cut a rubric or an answer at 11,000 tokens before the judge reads it. The authors' standalone script limits only what a model generates.", measures: ranking}
  - {text: We use the rubric prompt and the score parser of the authors' standalone script. Their training config names an earlier prompt., measures: ranking}
  - >
    The full-scale steps were developed with no GPU, on small stand-in models and on planted answers from a test server.
    The step that runs the authors' OLMES was tried only on a CPU, without vLLM, on a small model and one or two items of each part, some of them made up.

author_response: >
  The authors answered the registry on 2026-11-03. Their tables compare rewards, and they agree that the untrained model belongs
  there too. They would keep OLMES's graders for the sake of comparable scores, and gave no view on the regraded ones. We have not written.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: evaluator fails
  diagnostics:
    D1:
      status: fails
      evaluator: rubric-judge
      finding: On HumanEval+, the judge orders a passing and a failing program about as a coin would, under either set of rubrics.
    D3:
      status: fails
      evaluator: rubric-judge
      finding: Programs get about 0.94 whether they work or not, and the trained model's answers win barely half of the time.
    D4:
      status: inconclusive
      evaluator: rubric-judge
      finding: Format doubles its proportion of the rubrics' weight, while a copied placeholder costs an answer nothing.
