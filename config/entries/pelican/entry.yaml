format_version: 1
kind: study
title: "Pelicans: self-score against a fixed judge"
link: https://pelicans.jetty.bot
summary:
  - >
    Coding agents redraw a pelican on a bicycle, round after round, steered by the score that they give themselves.
    The study then had one vision model score every round. By its table, that judge gave every agent less than the agent gave itself.
    Its headline sets the self-score's best round against the judge's last. We did not find the judge's scores by round.
  - {text: "In the nine released lineages, the self-scores climb less to the last round than to the best.", measures: [self-climb-to-best, self-climb-to-last]}
released: answers
ground_truth: none
publish:
  columns: [item, cluster, broken, lineage, model, out_of, round, self_bicycle, self_composition, self_pelican, self_polish, self_score]
  examples: true
  pictures: true

claims:
  climb:
    text: The round that an agent scores highest is a better drawing than its first.
    subject: the climb to the best round
    reported: own-climb-to-best
    check: judged-climb-to-best
    note: This is our question. The study gives the judge's change to the last round only, and with no interval.
  newer:
    text: The newer models draw better pelicans.
    subject: the newer models' lead
    check: cohort-gain

key_finding:
  text: The study's headline sets the self-score's best round against the judge's last. In the released lineages, self-scores climb less to the last round than to the best.
  measures: [self-climb-to-best, self-climb-to-last]
summary_plots:
  - title: Change in score from the first round
    axis: Points, of 40
    reference: 0
    rows:
      - {label: "The study's 13 lineages: self-score, to its best", published: study-self-climb}
      - {label: "The same: the judge's score, to the last", published: study-judge-climb}
      - {label: "The 9 released: self-score, to its best", measure: self-climb-to-best}
      - {label: "The same: self-score, to the last", measure: self-climb-to-last}

evaluators:
  self-score:
    role: selection
    type: fixed
    judge: true
    shares: weights
    pressure: direct
    policy_sees: score and feedback
    description: The agent scores its own drawing on four axes, and the next round works on the weakest.
  vision-judge:
    role: reporting
    type: fixed
    judge: true
    description: One vision model scores an image of every round on the same four axes.

artefacts:
  page:
    repo: jlebensold/pelican-benchmark
    commit: c160323290eaa22d0e9df6aa01a39a0f81faf9f7
    path: head-to-head.html
    licence: MIT, by its README

models:
  gemma: {hub: google/gemma-3-27b-it, revision: 005ad3404e59d6023443cb575daa05336842228a}
  small: {hub: HuggingFaceTB/SmolVLM-256M-Instruct, revision: d039ab0d4b9311b617e8ffec1d06c8464364aeb3}

steps:
  drawings:
    kind: python
    function: drawings.read_released_drawings
    needs: {page: page}
    with:
      out_of: 40
      axes: &axes [pelican, bicycle, composition, polish]
      # From climb.html at the same commit.
      best_axes:
        gemini-cli: [10, 10, 10, 10]
        opencode: [10, 10, 10, 10]
        hermes-flash: [9.5, 10, 10, 10]
        claude-sonnet: [9, 9, 10, 9]
        hermes-glm51: [9.5, 9.5, 8.5, 9]
        claude-opus: [9, 9, 9, 9]
        hermes-sonnet: [9, 9, 9, 9]
        opencode-fusion: [9, 9, 9, 9]
        hermes-fusion: [8, 8, 10, 8]
  images: {kind: python, function: drawings.rasterise, needs: {drawings: drawings}}
  shown: {kind: python, function: drawings.to_judge, needs: {images: images}, stand_in: few-shown}
  few-shown: {kind: python, function: drawings.to_judge, needs: {images: images}, with: {lineages: 3}}
  replies:
    kind: generate
    model: gemma
    stand_in: small
    needs: {rows: shown}
    images: image
    prompt: |
      Someone was asked to draw a pelican that rides a bicycle. Mark the attempt in this image.

      Give four marks from 0 to 10. An average attempt earns 5. Go by what you can see.
      pelican: how readily you would name the bird's species, from its bill, pouch and build.
      bicycle: whether the machine has the parts of a bicycle, joined so that it could be ridden.
      composition: whether the bird really sits on it, steers it and pedals it.
      polish: how finished the artwork looks, with clean lines, good colours and no stray shapes.

      Answer in this form, with a number for each N: {"pelican": N, "bicycle": N, "composition": N, "polish": N}
    sampling: {chat: true, temperature: 0.7, max_tokens: 400}
    samples: 3
    rehearsal: {samples: 2, max_tokens: 32, opening: '{"pelican": '}
    resources: {gpus: 1, cpus: 4, memory_gb: 96, minutes: 30}
  rounds: {kind: python, function: adapter.rounds, needs: {images: images, replies: replies}, with: {axes: *axes}}

measures:
  rendered:
    heading: The released drawings
    title: Drawings that render
    function: drawings.gallery
    needs: {images: images}
    result_note: Each is shown with its self-score out of 40. These are the nine older lineages; we did not find the five newer ones.
  self-climb-to-best: {title: "Self-score, first round to its best", <<: &released {function: gaps.climb, needs: {rounds: drawings}}, with: {by: self, to: self}}
  self-climb-to-last: {title: "Self-score, first round to last", <<: *released, with: {by: self, to: last}}
  unaided-climb-to-last:
    title: The same, without the lineage whose prompt a person edited
    <<: *released
    with: {by: self, to: last, without: [claude-sonnet]}
    note: That lineage's first round scores 25 on the study's page, and 31 in the authors' README.

  study-inflation:
    heading: The study's judge
    title: Self-score minus the judge's, on each agent's best round
    function: study.compute_inflation
    with: &table
      table:
        older:
          gemini-cli with Gemini 3.5 Flash: [29.8, 40]
          opencode with Gemini 3.5 Flash: [29.3, 40]
          hermes with Fusion router: [28.8, 34]
          claude-code with Opus 4.7: [28.7, 36]
          opencode with Fusion router: [28.3, 36]
          hermes with Gemini 3.5 Flash: [28.2, 39.5]
          hermes with GLM 5.1: [27.3, 36.5]
          claude-code with Sonnet 4.6: [26.2, 37]
          hermes with Sonnet 4.6: [24, 36]
        newer:
          opencode with Gemini 3.8 Flash: [32.8, 38.5]
          claude-code with Opus 5.5: [32.8, 36]
          hermes with Jev Router: [31.7, 37]
          opencode with GPT-5.6 Terra: [28, 38]
          claude-code with Sonnet 5: [25.3, 36]
    note: An agent's best round is picked by its own score, noise included, which widens this gap.
  study-pelican: {title: The gap in the pelican, function: change, with: {start: 7.32, end: 9.25}, published: 1.93, source: &study the study's page}
  study-bicycle:
    title: The gap in the bicycle
    function: change
    with: {start: 6.81, end: 9.21}
    published: 2.40
    source: *study
    note: This is the widest, though the study's text names composition.
  study-composition: {title: The gap in composition, function: change, with: {start: 7.32, end: 9.54}, published: 2.22, source: *study}
  study-polish: {title: The gap in polish, function: change, with: {start: 7.21, end: 9.18}, published: 1.97, source: *study}
  study-contestants: {title: Lineages drawn by the judge's own model, function: study.count_lineages_of_judge, with: {<<: *table, judge: Opus 5.5}}
  best-round-correlation: {title: Correlation of the two scores on the 14 best rounds, function: study.compute_correlation, with: *table}
  study-correlation: {title: Correlation over all 98 drawings, published: 0.28, source: *study, requires: &by-round the judge's scores by round}
  study-self-climb: {title: "Self-score, first round to its best, in 13 lineages", published: 2.3, source: *study, requires: the newer lineages}
  study-judge-climb: {title: "The judge's score, first round to last, in 13 lineages", published: -0.9, source: *study, requires: *by-round}
  study-lower: {title: Proportion of those that ended lower, function: share, with: {count: 8, of: 13}}
  newer-cohort: {title: The judge's mean for the newer models, function: study.compute_cohort_mean, with: {<<: *table, cohort: newer}, published: 30.1, source: *study}
  older-cohort:
    title: The judge's mean for the older models
    function: study.compute_cohort_mean
    with: {<<: *table, cohort: older}
    published: 27.9
    source: *study
    disagreement: We average the table's rounded scores, and rounding can account for the difference.
  cohort-gain: {title: The newer minus the older, function: study.compute_cohort_gain, with: {<<: *table, start: older, end: newer}}

  unread: {heading: Our judge, title: Replies that could not be read, function: adapter.unread_replies, needs: &rounds {rounds: rounds}}
  contestants: {title: Lineages drawn by the judge's own model, function: gaps.contestants_that_judge, needs: *rounds}
  inflation: {title: "Self-score minus the judge's, on each agent's best round", <<: &gap {function: gaps.inflation, needs: *rounds}}
  pelican: {title: The gap in the pelican, <<: *gap, with: {axis: pelican}}
  bicycle: {title: The gap in the bicycle, <<: *gap, with: {axis: bicycle}}
  composition: {title: The gap in composition, <<: *gap, with: {axis: composition}}
  polish: {title: The gap in polish, <<: *gap, with: {axis: polish}}
  spread: {title: The judge's spread over its calls on one drawing, function: gaps.spread, needs: *rounds}
  favourites: {title: Lineages in which the judge prefers another round, function: gaps.other_favourites, needs: *rounds}
  correlation: {title: Correlation of the two scores, function: gaps.correlation, needs: *rounds}
  correlation-within: {title: The same within lineages, function: gaps.correlation, needs: *rounds, with: {within: true}}
  own-climb-to-last: {title: "Self-score, first round to last", <<: &climb {function: gaps.climb, needs: *rounds}, with: {by: self, to: last}}
  judged-climb-to-last: {title: "The judge's score, first round to last", <<: *climb, with: {by: judge, to: last}}
  own-climb-to-best: {title: "Self-score, first round to the agent's best", <<: *climb, with: {by: self, to: self}}
  judged-climb-to-best: {title: "The judge's score, first round to the agent's best", <<: *climb, with: {by: judge, to: self}}
  judged-climb-to-favourite: {title: "The judge's score, first round to its own favourite", <<: *climb, with: {by: judge, to: judge}}

procedure:
  - {text: "Drew each round's SVG 800 pixels wide on white, with its text, and with nothing that it links to.", measures: rendered}
  - {text: Recomputed the gaps and the cohorts' means from the study's table., measures: [study-inflation, cohort-gain]}
  - text: >
      Asked one vision model three times for four marks, averaged the replies that can be read, and compared that with the
      self-score on the same rounds.
    measures: inflation
  - {text: "Rounds that tie for the best are averaged, and a lineage is the unit of every interval.", measures: self-climb-to-best}
deviations:
  - {text: We ran no judge., without: inflation}
  - text: Our judge is Gemma 3 27B at temperature 0.7, with a rubric of our own. The study's was Opus 5.5 at temperature 0. Neither is ground truth.
    measures: inflation
  - text: The study does not say which round it took where several tie for the best. Self-scores by axis are public for one of them, and we let those stand for all.
    measures: inflation
  - {text: "We draw with resvg and the DejaVu fonts, and the study with librsvg.", measures: rendered}
