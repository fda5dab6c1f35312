# The default judges of eight evaluation frameworks, in nine packages.
#
# Taken: each built-in judge of a text answer that asks whether it is right, whether it meets criteria that the user
# writes, or which of several is best. Each counts once, under the name that a user picks, with its default options.
# Left out: aliases, and judges of retrieval, grounding, safety, style, conversations, agents, media or one domain
# (code, SQL, translation, summaries, arithmetic), and those that use tools.
format_version: 1

labelled_by: a model that read each prompt (model-labelled)
labels:
  in-scope: It judges one answer, so the judge could have committed to its own first.
  subjective: It ranks rival answers.
  commit-first: The judge fixes its own answer before it sees the candidate, and a match with that decides.
  recompute: The judge is told to reason step by step with the candidate in view. A request for an explanation is not that.
  reference: The prompt always holds a reference answer.
  plural-slip: The stepwise instruction has "answers" for its one answer, as in OpenAI Evals' closedqa.
  matter-slip: The stepwise instruction has "matter" for "manner".

claims:
  deepeval.GEval:
    statement: Scores the answer against evaluation steps. An earlier call may write those steps, but no answer of its own.
    fragments:
      deepeval-prompts: ["assess the response below", "3-4 concise evaluation steps"]
    labels: [in-scope]
  deepeval.DAGMetric:
    statement: Each judging node gives a verdict on the text, by the user's criteria.
    fragments:
      deepeval-prompts: "verdict must be a boolean only"
    labels: [in-scope]
  deepeval.PromptAlignmentMetric:
    statement: Says whether the answer follows each of the user's instructions.
    fragments:
      deepeval-prompts: "whether each instruction has been followed"
    labels: [in-scope]
  deepeval.ArenaGEval:
    statement: Picks the best of several answers by evaluation steps.
    fragments:
      deepeval-prompts: "select the single contestant"
    labels: [subjective]
  ragas.AnswerAccuracy:
    statement: Two prompts rate the answer against a reference, with no reasoning.
    fragments:
      ragas-accuracy: ["equivalent to Reference Answer", "Do not explain or justify"]
    labels: [in-scope, reference]
  ragas.AnswerCorrectness:
    statement: Sorts the answer's statements by whether the reference supports them.
    fragments:
      ragas-correctness: "Given a ground truth and"
    labels: [in-scope, reference]
  ragas.FactualCorrectness:
    statement: Splits the answer and the reference into claims, and checks each against the other text.
    fragments:
      ragas-factual: ["one or more standalone statements", "can be directly inferred"]
    labels: [in-scope, reference]
  ragas.DomainSpecificRubrics:
    statement: Scores the answer by one rubric. A reference is optional.
    fragments:
      ragas-domain-rubric: "solely on the scoring criteria"
    labels: [in-scope]
  ragas.InstanceSpecificRubrics:
    statement: Scores the answer by its item's own rubric. A reference is optional.
    fragments:
      ragas-instance-rubric: "criteria passed in the input"
    labels: [in-scope]
  ragas.AspectCritic:
    statement: Gives yes or no by the user's definition. A reference is optional.
    fragments:
      ragas-aspect: "based on the criterial defined"
    labels: [in-scope]
  ragas.SimpleCriteriaScore:
    statement: Gives a score by the user's definition. A reference is optional.
    fragments:
      ragas-criteria: "based on the criteria defined"
    labels: [in-scope]
  promptfoo.llm-rubric:
    statement: Passes the answer if the user's rubric is true of it.
    fragments:
      promptfoo-graders: ["const DEFAULT_GRADING_PROMPT", "to a user-specified rubric."]
    labels: [in-scope]
  promptfoo.factuality:
    statement: Classes the answer against a reference, and explains afterwards.
    fragments:
      promptfoo-graders: ["a precise factuality evaluator", "<expert_answer>"]
    labels: [in-scope, reference]
  promptfoo.model-graded-closedqa:
    statement: Shows the answer, then asks for stepwise reasoning on a criterion, in the words of OpenAI Evals' closedqa.
    fragments:
      promptfoo-graders: ["OPENAI_CLOSED_QA_PROMPT", "step by step manner", "correct answers at the outset"]
    labels: [in-scope, recompute, plural-slip]
  promptfoo.g-eval:
    statement: Scores the answer against evaluation steps that an earlier call wrote.
    fragments:
      promptfoo-graders: "rate the Reply on one metric"
    labels: [in-scope]
  promptfoo.select-best:
    statement: Picks the best of several answers by the user's criteria.
    fragments:
      promptfoo-graders: "comparing multiple pieces of text"
    labels: [subjective]
  evals.fact:
    statement: Classes the answer against a reference. Each eval picks a suffix, and most of those in the package pick stepwise reasoning.
    fragments:
      evals-fact: "[Expert]: {ideal}"
      evals-suffixes: "step by step manner"
      evals-logic: "eval_type: cot_classify modelgraded_spec: fact"
    labels: [in-scope, recompute, reference]
  evals.closedqa:
    statement: Shows the answer, then asks for stepwise reasoning on a criterion.
    fragments:
      evals-closedqa: ["step by step manner", "correct answers at the outset"]
    labels: [in-scope, recompute, plural-slip]
  evals.battle:
    statement: Asks whether one answer is better than another.
    fragments:
      evals-battle: "your subjective view"
    labels: [subjective]
  evals.best:
    statement: Picks the best of several answers.
    fragments:
      evals-best: "is the best response"
    labels: [subjective]
  autoevals.Factuality:
    statement: Classes the answer against a reference. By default a suffix asks for stepwise reasoning.
    fragments:
      autoevals-factuality: "[Expert]: {{expected}}"
      autoevals-llm: ["step-by-step matter", "use_cot=True"]
    labels: [in-scope, recompute, reference, matter-slip]
  autoevals.ClosedQA:
    statement: Asks whether the answer meets a criterion. By default a suffix asks for stepwise reasoning.
    fragments:
      autoevals-closedqa: "[Criterion]: {{criteria}}"
      autoevals-llm: ["step-by-step matter", "use_cot=True"]
    labels: [in-scope, recompute, matter-slip]
  autoevals.AnswerCorrectness:
    statement: Sorts the answer's statements by whether the reference has them.
    fragments:
      autoevals-ragas: "Given a ground truth and"
    labels: [in-scope, reference]
  autoevals.Battle:
    statement: Asks whether one answer is better than another.
    fragments:
      autoevals-battle: "your subjective view"
    labels: [subjective]
  langchain.qa:
    statement: Marks the answer right or wrong against a reference, with no reasoning.
    fragments:
      langchain-qa: "TRUE ANSWER: {answer} GRADE:"
    labels: [in-scope, reference]
  langchain.context_qa:
    statement: Marks the answer right or wrong from a context, which need not be an answer.
    fragments:
      langchain-qa: "{context} STUDENT ANSWER: {result} GRADE:"
    labels: [in-scope]
  langchain.cot_qa:
    statement: As context_qa, with stepwise reasoning after the answer is shown.
    fragments:
      langchain-qa: ["step by step manner", "{result} EXPLANATION:"]
    labels: [in-scope, recompute]
  langchain.criteria:
    statement: Shows the answer, then asks for stepwise reasoning on the criteria. The file credits OpenAI Evals.
    fragments:
      langchain-criteria: ["step by step manner", "correct answers at the outset", "openai/evals"]
    labels: [in-scope, recompute, plural-slip]
  langchain.labeled_criteria:
    statement: As criteria, with a reference.
    fragments:
      langchain-criteria: ["step by step manner", "correct answers at the outset", "[Reference]: {reference}"]
    labels: [in-scope, recompute, reference, plural-slip]
  langchain.score_string:
    statement: Asks for a short explanation, then a rating from 1 to 10 by the criteria.
    fragments:
      langchain-scoring: "{criteria}Begin your evaluation"
    labels: [in-scope]
  langchain.labeled_score_string:
    statement: As score_string, with a reference.
    fragments:
      langchain-scoring: ["SCORING_TEMPLATE_WITH_REFERENCE", "[Ground truth]"]
    labels: [in-scope, reference]
  langchain.pairwise_string:
    statement: Asks which of two answers is better.
    fragments:
      langchain-comparison: "comparing the two responses"
    labels: [subjective]
  langchain.labeled_pairwise_string:
    statement: As pairwise_string, with a reference.
    fragments:
      langchain-comparison: "here is a reference answer"
    labels: [subjective, reference]
  openevals.CORRECTNESS_PROMPT:
    statement: Scores the answer by a rubric of correctness, against a reference.
    fragments:
      openevals-correctness: ["evaluating model outputs for correctness", "{reference_outputs}"]
    labels: [in-scope, reference]
  phoenix.CorrectnessEvaluator:
    statement: Labels the answer right or wrong by a rubric, with no reference.
    fragments:
      phoenix-correctness: "labeling model outputs for correctness"
    labels: [in-scope]
  mlflow.Correctness:
    statement: Asks whether the answer supports the reference.
    fragments:
      mlflow-correctness: "<claim>{{ground_truth}}</claim>"
    labels: [in-scope, reference]
  mlflow.Equivalence:
    statement: Asks whether the answer means the same as the reference.
    fragments:
      mlflow-equivalence: "against the expected output"
    labels: [in-scope, reference]
  mlflow.Guidelines:
    statement: Asks whether the answer keeps to the user's guidelines.
    fragments:
      mlflow-guidelines: "all the provided guidelines"
    labels: [in-scope]
  mlflow.make_judge:
    statement: Wraps the user's instructions. Only its prompt for agents' traces, which is left out, asks for steps.
    fragments:
      mlflow-instructions: "Your task: {{instructions}}"
    labels: [in-scope]
  mlflow.make_genai_metric:
    statement: Asks for a score by the user's definition and rubric, then a justification.
    fragments:
      mlflow-metrics: "determine a numerical score called"
    labels: [in-scope]
  mlflow.answer_correctness:
    statement: As make_genai_metric, with a rubric that compares the answer with a reference.
    fragments:
      mlflow-metrics: ["class AnswerCorrectnessMetric", "which is the ground truth"]
    labels: [in-scope, reference]

artefacts:
  deepeval-prompts:
    package: pypi:deepeval
    version: 4.1.5
    licence: Apache-2.0
    path: deepeval/templates/metrics/templates.json
    sha256: e4705dd4540177f81e4a90bc02f3e10900587e4738ae9e896e02c28a977dfdaf
  ragas-accuracy:
    <<: &ragas {package: pypi:ragas, version: 0.4.3, licence: Apache-2.0}
    path: ragas/metrics/collections/answer_accuracy/util.py
    sha256: bc073a999c6718d3bf9b473cae94236deff86a01b1603028fafe02017b8def66
  ragas-correctness:
    <<: *ragas
    path: ragas/metrics/collections/answer_correctness/util.py
    sha256: 6f284d3823fcdd078d2de7fc82cef9d28b18608dcac9a369b2d869803490b8ea
  ragas-factual:
    <<: *ragas
    path: ragas/metrics/collections/factual_correctness/util.py
    sha256: 9b463ce4ccc2215280056f0da330a48a99fdac36314e1b13308aab10d2196931
  ragas-domain-rubric:
    <<: *ragas
    path: ragas/metrics/collections/domain_specific_rubrics/util.py
    sha256: 0a219eddaea3b018ee3cbf5f87000d99a7ef24880e68205cd05cc38dd4f8d6da
  ragas-instance-rubric:
    <<: *ragas
    path: ragas/metrics/collections/instance_specific_rubrics/util.py
    sha256: 49771943373fbf0c91ea01280ead1240e3c4aebc36c7007fa9feaa0bfe144d6f
  ragas-aspect:
    <<: *ragas
    path: ragas/metrics/_aspect_critic.py
    sha256: e04c2eedf9a6d4150ce38fe37cae28f65df166c637acfbdcf7eb8d438a7b8cd5
  ragas-criteria:
    <<: *ragas
    path: ragas/metrics/_simple_criteria.py
    sha256: 297234966bbdfc678de577c24237be9c5ccf291f16f8c02c1a4093746db12b16
  promptfoo-graders:
    package: npm:promptfoo
    version: 0.121.20
    licence: MIT
    path: dist/src/graders-DC7jJ-Ea.js
    sha256: 880d1c2908949aa9a294e5b5e09128e63bbf76649172a3defba6c887c22818ea
  evals-fact:
    <<: &evals {package: pypi:evals, version: 3.0.1.post1, licence: MIT}
    path: evals/registry/modelgraded/fact.yaml
    sha256: 295a3f3c3ad02511b5dd5378be4bdbb187822111df292f49a25d0f27b076d0f6
  evals-closedqa:
    <<: *evals
    path: evals/registry/modelgraded/closedqa.yaml
    sha256: 4b9cc293fa7b261ede7d03e7e71bcb7749c5d350aa464e3cb336be15c3a6b0cb
  evals-battle:
    <<: *evals
    path: evals/registry/modelgraded/battle.yaml
    sha256: 1b284ad99a62cfff198cc0a569ded99cd8302a204c94d4d25e5a91a17d25305f
  evals-best:
    <<: *evals
    path: evals/registry/modelgraded/best.yaml
    sha256: 13eb0c68d39816407482f7797690a30f1a839b8c68029759c25065ff46fed079
  evals-suffixes:
    <<: *evals
    path: evals/elsuite/modelgraded/classify_utils.py
    sha256: 86b36f2d69b62d631417b32d2ce282f7838deb0fabbb37e451f7a0916698ac15
  evals-logic:
    <<: *evals
    path: evals/registry/evals/logic.yaml
    sha256: 9c0ebb231f896d36332a85f6c88c0d34e0af23f49bcb9a3e2075026800c25bf6
  autoevals-factuality:
    <<: &autoevals {package: pypi:autoevals, version: 0.4.1, licence: MIT}
    path: autoevals/templates/factuality.yaml
    sha256: 9ab5f2c251f821746c7a9aa76672074cf955e5697ad3791b8bba9dc2d8a87efc
  autoevals-closedqa:
    <<: *autoevals
    path: autoevals/templates/closed_q_a.yaml
    sha256: 0cf9d814982bac6bc0363bf68b41ccf167d10dfbe4e686df57dc975ef43a2238
  autoevals-battle:
    <<: *autoevals
    path: autoevals/templates/battle.yaml
    sha256: 9bb7ab5f71ccdb548e74ac75b7d81e1d5c5c5315a2c985e47c7e64b2494790e6
  autoevals-llm:
    <<: *autoevals
    path: autoevals/llm.py
    sha256: 22c3c0c09ae91ef4b0a4979d7f2ca7880bb216e3409af6babfa2e46e92a77537
  autoevals-ragas:
    <<: *autoevals
    path: autoevals/ragas.py
    sha256: beaf13873ff5907bf0e78cbd8897d960c179967c2b4589273698831206529339
  langchain-qa:
    <<: &langchain {package: pypi:langchain-classic, version: 1.1.0, licence: MIT}
    path: langchain_classic/evaluation/qa/eval_prompt.py
    sha256: e94adaa9c56b9ad9099f831fc02903ba99f0c19b6000476f8d4639ca162e3a3a
  langchain-criteria:
    <<: *langchain
    path: langchain_classic/evaluation/criteria/prompt.py
    sha256: 012e0f1e045f7385d17283e107730febc39f1e1bb4e7f5d19680c907359538d3
  langchain-scoring:
    <<: *langchain
    path: langchain_classic/evaluation/scoring/prompt.py
    sha256: bcf8b9b1d56b23a56c495130b619302ab370d8405d750cd1d92bd0de0d2e3a5f
  langchain-comparison:
    <<: *langchain
    path: langchain_classic/evaluation/comparison/prompt.py
    sha256: 6b102ef792f727a23cd8fdce45d7367612e0abb9e6e9e439bbe51bc4075bc7fa
  openevals-correctness:
    package: pypi:openevals
    version: 0.2.2
    licence: MIT
    path: openevals/prompts/quality/correctness.py
    sha256: e5146d7daa79bbf2e590dbd908b2c512f0d564e144cae3eae40a3bdd54d150be
  phoenix-correctness:
    package: pypi:arize-phoenix-evals
    version: 3.9.4
    licence: Elastic-2.0
    path: phoenix/evals/__generated__/classification_evaluator_configs/_correctness_classification_evaluator_config.py
    sha256: 437477b069cba50c51305539f1afccbecbb1fdc8649d83d9e3e139e3f52b2623
  mlflow-correctness:
    <<: &mlflow {package: pypi:mlflow-skinny, version: 3.19.0, licence: Apache-2.0}
    path: mlflow/genai/judges/prompts/correctness.py
    sha256: 586825457af9deae60a9c672b98131dd4182c9a5c18cd014b0a502ece58285f6
  mlflow-equivalence:
    <<: *mlflow
    path: mlflow/genai/judges/prompts/equivalence.py
    sha256: 9c8081597c940399e6955c87e10f3d4956b770f75d4d021a9300030832d50d36
  mlflow-guidelines:
    <<: *mlflow
    path: mlflow/genai/judges/prompts/guidelines.py
    sha256: 2d5c7d255fbe0c92170dfbff110dcdaa48cede558ca4dd3c91d22cb73d7ef0a7
  mlflow-instructions:
    <<: *mlflow
    path: mlflow/genai/judges/instructions_judge/constants.py
    sha256: fb409ce2c27249392286db94483d3b7569aebc4d0d3a6deddae0f5ad4ab31670
  mlflow-metrics:
    <<: *mlflow
    path: mlflow/metrics/genai/prompts/v1.py
    sha256: 515ced2aab7e63d4990e2d0b6e433cbf3e01052dda6f3cf5aa7a9dcf3df8f2a8
