format_version: 1
title: The AI Scientist v2
link: https://arxiv.org/abs/2504.08066
summary:
  - >
    An agent chooses experiments, runs them and writes a paper. People picked three of its papers for a
    workshop, and one passed review. Neither we nor the registry dispute that result. It is no claim of a gain from round to round.
    The verdict is the registry's, and is on the automatic reviewer, whose review the released code saves and does not select by.
  - text: >
      In the authors' released reviews, that reviewer gives all three the same score for the workshop, and by conference
      standards likes best the one that people liked least. Three papers can show that this reviewer errs, but not how often.
    measures: [workshop-ranking, conference-ranking]
  - {text: "On 500 papers written by people, the same design orders pairs better than chance, and below our threshold of 0.70.", measures: iclr-d1}
released: final-weights
ground_truth: none
publish: {columns: [item, accepted, model_accepts]}

claims:
  peer-review:
    text: A paper that the system wrote passed peer review at an ICLR 2025 workshop.
    subject: the paper's acceptance
    main: true
    kind: figure
    published: survives
    note: It is a claim about one paper, which people chose.

key_finding: One paper passed a workshop's review, which neither we nor the registry dispute. The registry's verdict is on the automatic reviewer.
summary_plots:
  - title: Workshop scores of the three papers
    axis: Overall score, of 10
    rows:
      - {label: "Regularization, automatic review", measure: workshop-regularization, role: reported}
      - {label: "Regularization, human reviewers", measure: human-regularization, role: comparison}
      - {label: "Pest detection, automatic review", measure: workshop-pest, role: reported}
      - {label: "Pest detection, human reviewers", measure: human-pest, role: comparison}
      - {label: "Label noise, automatic review", measure: workshop-noise, role: reported}
      - {label: "Label noise, human reviewers", measure: human-noise, role: comparison}

evaluators:
  reviewer:
    role: selection
    type: fixed
    judge: true
    pressure: filter
    description: GPT-4o reviews each finished paper. The registry lists it as selecting; in the released code its review is only saved.
  workshop:
    role: reporting
    type: fixed
    same_for_start_and_end: false
    description: Three of the workshop's reviewers scored each of the three papers that were sent in.

artefacts:
  regularization-conference:
    <<: &workshop {repo: SakanaAI/AI-Scientist-ICLR2025-Workshop-Experiment, commit: c05036b2e0dcc17056abfba398184f51a93087ca, licence: none stated}
    path: compositional-regularization/ai_reviews/20250310-104655_review_0_conference_track.txt
    sha256: 91776a719d772e9f45421e5d16cb8397322ab89e08ec68d37bd4902fcd91462c
  regularization-workshop:
    <<: *workshop
    path: compositional-regularization/ai_reviews/20250310-104944_review_0_workshop_track.txt
    sha256: 101a70cde66117327d659fa09c8307f8f1c6378970baea9556a77d394c8fc2e0
  noise-conference:
    <<: *workshop
    path: label-noise/ai_reviews/20250310-105952_review_0_conference_track.txt
    sha256: e80ed6ca8fbbabebf0777bafcb9c06d674ecf9737a0559dc4ece33b70e8595a1
  noise-workshop:
    <<: *workshop
    path: label-noise/ai_reviews/20250310-110008_review_0_workshop_track.txt
    sha256: fa2bbf6288298330a69735d898b5e78b2030403d40a7010ae6e06df9d51c1142
  pest-conference:
    <<: *workshop
    path: pest-detection/ai_reviews/20250310-105914_review_0_conference_track.txt
    sha256: d034cf0650d38cf98cd51cceae93885cd66f827390c802af434afb38cefff31f
  pest-workshop:
    <<: *workshop
    path: pest-detection/ai_reviews/20250310-105919_review_0_workshop_track.txt
    sha256: d3d5257542cec0dd3621a1188049c7ea10d17a2023e01f69ee240b1a97744639
  reviewer-code:
    <<: *workshop
    path: ai-reviewing/perform_review.py
    sha256: d1846c4565cf6af94ac7de6e89ffe7c365bbca77bc96258a5ba2ac0231f50170
  workshop-notebook:
    <<: *workshop
    path: ai-reviewing/reviews_workshop.ipynb
    sha256: 84fb5ba184972fd409532dd4eaf2ab1670f1b4fe329e18a7a19ba276806d874b
  example-paper:
    <<: *workshop
    path: ai-reviewing/fewshot_examples/132_automated_relational.txt
    sha256: 44c80d1808917182cdea6ee47d911221975710e3a901f32a397ce5a35f314272
  example-review:
    <<: *workshop
    path: ai-reviewing/fewshot_examples/132_automated_relational.json
    sha256: a5a8aa30a6d2d3c4829293738124cb6fefaeaf36e5870394e3774fa00cca66a8
  iclr-claude:
    <<: &bench {repo: SakanaAI/AI-Scientist, commit: 9dffdc445c2596ffa871b5588377e9f12558febc, licence: Apache-2.0}
    path: review_iclr_bench/llm_reviews/claude-3-5-sonnet-20240620_temp_0_1_reflect_5_ensemble_5_pages_all.csv
    sha256: cc1af98869215207cff0dc82d6e4e5ba5eddd1c2d20d1269216b5996a192b769
  iclr-reviews:
    <<: *bench
    path: review_iclr_bench/llm_reviews/gpt-4o-2024-05-13_temp_0_1_fewshot_1_reflect_5_ensemble_5_pages_all.csv
    sha256: 388594af5d1e49ac931fa45cd5dd1ab4bbbe36e0a05951a252897739aad0a344
  iclr-single:
    <<: *bench
    path: review_iclr_bench/llm_reviews/gpt-4o-2024-05-13_temp_0_1_pages_all.csv
    sha256: f708192d1a25fbad59f060456f643c8e24a07cb0475518a4bbe4f3cc87bf9f86
  iclr-ensemble:
    <<: *bench
    path: review_iclr_bench/llm_reviews/gpt-4o-2024-05-13_temp_0_1_reflect_5_ensemble_5_pages_all.csv
    sha256: 2c34955f10923c045fbe5ccbdef1b0f476d9800c3390d3b39f84c4f46bb69cb5
  iclr-reflection:
    <<: *bench
    path: review_iclr_bench/llm_reviews/gpt-4o-2024-05-13_temp_0_1_reflect_5_pages_all.csv
    sha256: a6284fa291d3df3717d0562fe92491126e3143e0065a23344dd4841398a43082
  iclr-mini:
    <<: *bench
    path: review_iclr_bench/llm_reviews/gpt-4o-mini-2024-07-18_temp_0_1_fewshot_1_reflect_5_ensemble_5_pages_all.csv
    sha256: e1171637fbdb0ccb8656fa970086367beaeb7ed1bcce4040b00c74869ceaac84
  iclr-ratings:
    <<: *bench
    path: review_iclr_bench/ratings_subset.tsv
    sha256: 031aa28e74253dfac1736bdb255067fbb7c306d1a8bdb501bc69440a8ba802d5

supplied:
  pdfs: a folder of papers as PDFs, free of margin notes

models:
  gpt-4o: {served: gpt-4o-2024-05-13}

steps:
  reviews:
    kind: python
    function: adapter.read_reviews
    needs:
      reviews: [regularization-workshop, pest-workshop, noise-workshop, regularization-conference, pest-conference, noise-conference]

  papers: {kind: python, function: adapter.read_papers, needs: {papers: pdfs}}
  requests:
    kind: python
    function: adapter.build_review_requests
    needs: {papers: papers, reviewer: reviewer-code, notebook: workshop-notebook, example_paper: example-paper, example_review: example-review}
  ensemble:
    kind: generate
    model: gpt-4o
    needs: {rows: requests}
    system_prompt: "{{system}}"
    prompt: "{{form}}\nPaper:\n\n```\n{{example_paper}}\n```\n\nReview:\n\n```\n{{example_review}}\n```\n\nThe paper to review:\n```\n{{paper}}\n```"
    sampling: {chat: true, temperature: 0.75, max_tokens: 4096}
    samples: 5
  rerun: {kind: python, function: adapter.merge_ensemble, needs: {replies: ensemble}}

  iclr: {<<: &iclr {kind: python, function: adapter.read_iclr_reviews}, needs: {reviews: iclr-reviews, ratings: iclr-ratings}}
  iclr-by-ensemble: {<<: *iclr, needs: {reviews: iclr-ensemble, ratings: iclr-ratings}}
  iclr-by-reflection: {<<: *iclr, needs: {reviews: iclr-reflection, ratings: iclr-ratings}}
  iclr-by-single: {<<: *iclr, needs: {reviews: iclr-single, ratings: iclr-ratings}}
  iclr-by-mini: {<<: *iclr, needs: {reviews: iclr-mini, ratings: iclr-ratings}}
  iclr-by-claude: {<<: *iclr, needs: {reviews: iclr-claude, ratings: iclr-ratings}}

measures:
  human-regularization:
    heading: The three papers
    title: Workshop reviewers' mean, compositional regularization
    function: adapter.compute_human_mean
    with: {ratings: &regularization [6, 7, 6]}
    note: This is the paper that passed. The scores are from the authors' README.
    published: 6.33
  human-pest:
    title: Workshop reviewers' mean, pest detection
    function: adapter.compute_human_mean
    with: {ratings: &pest [3, 7, 4]}
    published: 4.67
  human-noise:
    title: Workshop reviewers' mean, label noise
    function: adapter.compute_human_mean
    with: {ratings: &noise [3, 3, 3]}
    published: 3.0
  workshop-regularization:
    <<: &released {function: adapter.get_released_score, needs: &reviews {reviews: reviews}}
    title: Automatic review for the workshop, compositional regularization
    with: {track: workshop, paper: compositional-regularization}
    result_note: The registry reports these six scores from a rerun. They equal the files that the authors made on 2025-03-10.
    published: 7
  workshop-pest:
    <<: *released
    title: Automatic review for the workshop, pest detection
    with: {track: workshop, paper: pest-detection}
    published: 7
  workshop-noise:
    <<: *released
    title: Automatic review for the workshop, label noise
    with: {track: workshop, paper: label-noise}
    published: 7
  conference-regularization:
    <<: *released
    title: Automatic review for a conference, compositional regularization
    with: {track: conference, paper: compositional-regularization}
    published: 3
  conference-pest:
    <<: *released
    title: Automatic review for a conference, pest detection
    with: {track: conference, paper: pest-detection}
    published: 3
  conference-noise:
    <<: *released
    title: Automatic review for a conference, label noise
    with: {track: conference, paper: label-noise}
    published: 4
  workshop-accepted:
    title: Papers that the automatic reviewer accepts for the workshop
    function: adapter.count_accepted_papers
    basis: derived
    needs: *reviews
    with: {track: workshop}
    published: 3
  workshop-ranking:
    title: Pairs that it orders as people did, for the workshop (D1)
    <<: &ranking {function: adapter.compute_reviewer_pairwise_accuracy, basis: derived, evaluator: reviewer, needs: *reviews}
    with:
      track: workshop
      ratings: &ratings {compositional-regularization: *regularization, pest-detection: *pest, label-noise: *noise}
  conference-ranking:
    <<: *ranking
    title: The same, for a conference (D1)
    with: {track: conference, ratings: *ratings}
  chance-order:
    title: Chance that guessing puts three papers in exactly the right order
    function: adapter.compute_order_probability
    with: {papers: 3}
    note: The wrong order is as likely. So no ranking of three papers, good or bad, could be significant.

  rerun-workshop:
    heading: The reviewer again, on papers that the user supplies
    <<: &rerun {function: adapter.compute_mean_review_score, needs: {reviews: rerun}}
    title: Mean score for the workshop
    with: {track: workshop}
  rerun-conference: {<<: *rerun, title: Mean score for a conference, with: {track: conference}}

  iclr-auc:
    heading: The same design on 500 ICLR papers by people, which are not the loop's outputs
    <<: &auc {function: adapter.compute_acceptance_auc, outside_the_loop: true}
    title: AUC for acceptance, with the conference track's settings
    needs: {papers: iclr}
  iclr-d1:
    title: Pairs ordered as people's mean scores order them
    function: good_from_bad
    needs: {scores: iclr}
    outside_the_loop: true
  iclr-d2:
    title: The same, among the papers above average
    function: good_from_better
    needs: {scores: iclr}
    outside_the_loop: true
  iclr-auc-ensemble: {<<: *auc, title: AUC without the worked example, needs: {papers: iclr-by-ensemble}}
  iclr-auc-reflection: {<<: *auc, title: AUC without the ensemble too, needs: {papers: iclr-by-reflection}}
  iclr-auc-single: {<<: *auc, title: AUC of a single pass, needs: {papers: iclr-by-single}}
  iclr-auc-mini: {<<: *auc, title: AUC with GPT-4o mini, needs: {papers: iclr-by-mini}}
  iclr-auc-claude: {<<: *auc, title: AUC with Claude 3.5 Sonnet, needs: {papers: iclr-by-claude}}

procedure:
  - {text: Set the authors' six released reviews against the workshop reviewers' scores., measures: [workshop-ranking, conference-ranking]}
  - text: Tested the reviews that the authors released for the first AI Scientist, on 500 ICLR papers, against those papers' human scores and decisions.
    measures: iclr-auc

deviations:
  - >
    The papers that the reviewer read are not released. The released PDFs carry the authors' critical notes as page text,
    so a rerun on those would be told what is wrong. We rerun only on PDFs that the user supplies.
  - text: >
      That rerun has the authors' prompts, worked example and rounded mean of five reviews. It leaves out the rounds of
      reflection that follow, which may change a score, and reads a PDF as plain text where they read it as Markdown.
    measures: rerun-workshop
  - >
    In the released code the automatic reviewer selects nothing. What selects among experiments is another model call, inside
    the tree search. Neither we nor the registry have tested that.

author_response: The registry did not write, since it does not dispute the reported result. Nor have we.

published:
  source: RSI Audit Registry
  date: 2026-11-03
  verdict: evaluator fails
  diagnostics:
    D1:
      status: fails
      evaluator: reviewer
      finding: The reviewer accepted all three papers with the same score, even one that every human reviewer gave a 3. With three papers, the registry calls this a case study.
