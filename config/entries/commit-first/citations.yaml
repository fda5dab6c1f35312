# What this entry says of G-Eval, in the version that the paper used. deepeval-prompts is pinned in census.yaml.
format_version: 1

claims:
  steps:
    statement: G-Eval takes explicit evaluation steps, and else has the judge write them from the criteria.
    fragments:
      deepeval-g-eval: "evaluation_steps: Optional[List[str]] = None"
      deepeval-prompts: "3-4 concise evaluation steps"
  rubric:
    statement: It takes a rubric, which goes into the prompt beside the steps.
    fragments:
      deepeval-g-eval: "rubric: Optional[List[Rubric]] = None"
      deepeval-prompts: "evaluation steps and rubric"
  scale:
    statement: With no rubric, the judge scores from 0 to 10.
    fragments:
      deepeval-g-eval-utils: "rubric is None: return (0, 10)"
  normalised:
    statement: Outside strict mode, the score is rescaled to run from 0 to 1.
    fragments:
      deepeval-g-eval: "- self.score_range[0]) / self.score_range_span"
  weighted:
    statement: It can weight the score by the judge's token probabilities.
    fragments:
      deepeval-g-eval: "weighted_summed_score = calculate_weighted_summed_score("
  threshold:
    statement: Its default threshold is 0.5.
    fragments:
      deepeval-g-eval: "threshold: Optional[float] = 0.5"
  strict:
    statement: Strict mode is off by default. It asks for 0 or 1, and makes the threshold 1.
    fragments:
      deepeval-g-eval: ["strict_mode: bool = False", "1 if strict_mode else threshold"]
      deepeval-prompts: "STRICTLY EITHER 1"

artefacts:
  deepeval-g-eval:
    <<: &deepeval {package: pypi:deepeval, version: 4.1.5, licence: Apache-2.0}
    path: deepeval/metrics/g_eval/g_eval.py
    sha256: 6b37f20509ac18a530ddd976217ccccde4a1ae0ad140cc354301ca6af1f5108c
  deepeval-g-eval-utils:
    <<: *deepeval
    path: deepeval/metrics/g_eval/utils.py
    sha256: a757e834ced6eef4482d00dc59748eec776d416b68696ce62610daef216abbd9
